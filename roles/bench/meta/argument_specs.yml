---
argument_specs:
  main:
    short_description: Run one part of `mountwright bench`
    options:
      bench_schedule:
        description: What the command has planned.
        type: dict
        required: true
      bench_part:
        description: Which part.
        type: str
        required: true
        choices: [equip, measure, clean]
