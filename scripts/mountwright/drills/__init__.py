"""What the drills in molecule/drills work with."""
