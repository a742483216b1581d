# WASP Warfare's own behaviour, caller by caller. With no HC to pick, towns and
# static guns are lost; hcd's defaults create them on the server instead.
#
# Run `hcd agent --config classic.yaml`, or put these kinds into your hcd.yaml.

delegation:
  kinds:
    # One pick for a town, then its groups go round the HCs in turn.
    town: {size: 8, spread: round-robin, fallback: drop}
    # One pick for each gun.
    static: {size: 1, spread: balanced, fallback: skip}
    # A commander's team is already paid for, so it is sent somewhere.
    team: {size: 10, spread: balanced, fallback: first-live}
    patrol: {size: 6, spread: balanced, fallback: local}
    wildcard: {size: 6, spread: balanced, fallback: local}
    other: {size: 6, spread: balanced, fallback: local}
