# hcd on a player's machine, where it frees that player's stuck AI. It joins no
# fleet, stores nothing and needs no key.
#
# Each setting is shown with its default. To change one, remove the # before it.
# Then run `hcd config check`, and `hcd service restart`.
# Times need a unit: 250ms, 15s, 2m. Write paths without double quotes.

# server, hc or client.
role: client

# Where games on this host call in; loopback only. If you change it, tell the
# extension too, in hcd.ini.
#bridge: 127.0.0.1:7460
# The page, the API and the metrics. The hcd commands read it from this file.
#http: 127.0.0.1:7461

log:
  # debug, info, warn or error.
  #level: info
  # A file to write to besides the console. The service always writes one: by
  # default in C:\ProgramData\hcd\logs, or /var/log/hcd.
  #file:
  # The size at which the file is rotated, and how many old ones are kept.
  #max_size_mb: 10
  #keep: 5

# Times are mission time, and distances are metres.
watchdog:
  # From mission start to the first tick, and between looks at the group.
  #start_delay: 20s
  #tick: 15s
  # How long a unit with somewhere to go may stand. Less frees it sooner, but
  # also disturbs units that are only waiting.
  #stuck_time: 45s
  # The destination must be farther than this.
  #min_destination_distance: 50
  # A nearer one counts if it is farther than this, after the longer time.
  #min_close_destination_distance: 50
  #close_stuck_time: 75s
  # Moving this far restarts a unit's timer.
  #min_movement: 5
  # So does a destination that moves farther than this: it is a new order.
  #destination_change: 25
  # Between automatic recoveries of one unit. Less means more radio chatter.
  #cooldown: 2m
  # A unit under one of these commands is left alone. To spare those that stand
  # still to shoot, write STOP, ATTACK, ATTACKFIRE, FIRE.
  #leave_alone: STOP

  # The bounds of a valid destination.
  #max_coordinate: 50000
  #min_height: -100
  #max_height: 10000

  # The Recover action: the time between uses, and how near its destination a
  # unit is left alone.
  #manual_cooldown: 10s
  #manual_min_destination_distance: 2

  # A unit that has moved this far at a check is recovered.
  #recovered_distance: 2
  # Phase 1 restarts the unit's brain, orders it on, and checks.
  #phase1_reset: 250ms
  #phase1_check: 5s
  # Phase 2 stops it first, and shifts its destination by up to "shift".
  #phase2_stop: 100ms
  #phase2_reset: 150ms
  #phase2_check: 4s
  #shift: 4
  # Phase 3 has it follow the player, then stop, then go on.
  #phase3_follow: 5s
  #phase3_stop: 200ms
  #phase3_check: 5s

  # Mission time that steps back this far starts afresh.
  #rewind: 5s
  # Games remembered, units in a group, and recoveries listed by `hcd watchdog`.
  #max_sessions: 256
  #max_units: 512
  #history: 50
  # A game whose next call is this long overdue gives up its place, in real time.
  #session_timeout: 1m
