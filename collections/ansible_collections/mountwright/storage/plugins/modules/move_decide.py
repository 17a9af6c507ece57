DOCUMENTATION = """
module: move_decide
short_description: Internal. Find a share's way from where it is served to where the plan has it
description: >-
  It reads the extra variable C(lab_move) and every host's C(mountwright_survey), and runs on the controller.
options: {}
"""
