# hcd on the game server's host. It also serves every HC on this host.
#
# Each setting is shown with its default. To change one, remove the # before it.
# Then run `hcd setup`, which checks it and puts it in force.
# Times need a unit: 250ms, 15s, 2m. Write paths without double quotes.

# server, hc or client.
role: server
# This node's name, unique in the fleet. By default, the host's name.
#name:
# Where drains, weights and events are stored. By default
# C:\ProgramData\hcd\data, or /var/lib/hcd.
#data_dir:
# The fleet's secret, made by `hcd init`. Only further hosts need it. A relative
# path starts from this file's folder.
#key_file:

# Where games on this host call in; loopback only. If you change it, tell the
# extension too, in hcd.ini.
#bridge: 127.0.0.1:7460
# The page, the API and the metrics. The hcd commands read it from this file.
#http: 127.0.0.1:7461
# A password for the page and the API, of 16 characters or more. An http address beyond
# loopback needs one.
#token:

log:
  # debug, info, warn or error.
  #level: info
  # A file to write to besides the console. The service always writes one: by
  # default in C:\ProgramData\hcd\logs, or /var/log/hcd.
  #file:
  # The size at which the file is rotated, and how many old ones are kept.
  #max_size_mb: 10
  #keep: 5

# What this node remembers. The times count only while games report.
history:
  # How much is kept with a sample every 5 seconds, and how much with one a minute.
  #detail: 48h
  #keep: 2160h
  # Past this size, the oldest data goes sooner.
  #max_size_mb: 128
  # How many groups must go by in observe mode before a report gives a verdict.
  #ready_after_groups: 10

# Who is told when the game server, an HC or the fleet is in trouble.
alerts:
  # A URL to post to, such as a Discord webhook's.
  #webhook:
  # json, discord, or auto to go by the URL.
  #format: auto
  # A program and its arguments, run with the details in HCD_ALERT_* variables:
  # ['C:\scripts\page-me.exe', --now]. It is ended after command_timeout.
  #command: []
  #command_timeout: 1m
  # A URL that hcd calls every minute. Get it from an outside monitor, which then
  # tells you when this host is dead.
  #heartbeat_url:
  # How many HCs to expect. With 0, hcd expects each supervised HC, and each name
  # that has worked in the last seven days of play. `hcd drain NAME` retires one.
  #expected_hcs: 0
  # How long a match may go without a roster before the game server is quiet.
  #quiet_after: 45s
  # How long the next match may take to begin after one has ended.
  #restart_grace: 15m
  # The game server is slow under this rate; 0 is off.
  #server_slow_below_fps: 15
  # Alert when a side has this many groups. 0 goes by the game's limit.
  #group_cap_at: 0
  # How long trouble must last to be told. Missing HCs get join_grace instead,
  # since they take a while to load a mission.
  #grace: 10s
  #join_grace: 5m
  # How many alerts one subject gets in an hour. The last says that the trouble keeps
  # returning, and its all-clear comes when that has stayed away for cooldown.
  #max_per_hour: 4
  #cooldown: 30m

# For `hcd supervise`, which keeps this host's game server and HCs running. After
# a change here, run `hcd setup` again. docs/operating.md explains it.
supervisor:
  # The game server. `hcd setup` fills it in, and docs/settings.md has all its keys.
  #   start: ['C:\Arma\arma2oaserver.exe', -port=2302, -config=server.cfg, -autoInit]
  #   restart_at: ['04:00', 'sun 12:00']
  #   before_start: [C:\Arma\next-map.cmd]
  server:
  # The HCs. `hcd setup` lists the ones that are running, each with a name and a start.
  hcs:
  # How long an HC has for its first report, after its start or a new match.
  #join_within: 5m
  # An HC is ended once it has been silent, stalled or out of the roster this long.
  #kill_after: 90s
  # Nothing is started or ended while the last roster is older than this.
  #roster_within: 6s
  # The least time between two starts.
  #stagger: 20s
  # A game that ends sooner than this after its start has failed to start.
  #stable_after: 10m
  # The wait after a failed start. It doubles each time, up to 5m.
  #backoff: 15s
  # After this many failed starts in a row there is an alert, and then one try
  # every retry_every.
  #give_up_after: 3
  #retry_every: 15m
  # true restarts every HC when a match begins.
  #fresh_each_match: false
  # Its state and its log. By default %LocalAppData%\hcd\supervisor, or
  # ~/.local/state/hcd/supervisor.
  #state_dir:

limits:
  # Games that may be connected to the bridge at once.
  #connections: 1024

# Which HCs get work. Keep this section the same on every host.
delegation:
  # Without a beat for this long an HC is suspect, and picked only for want of
  # a better one. Less avoids a frozen HC sooner, but also one that only hitched.
  #suspect_after: 3s
  # Without any report for this long it is silent, and never picked. Keep it
  # well above the 5 s between the reports that the server relays.
  #silent_after: 15s

  # An HC is slow after slow_after below the first rate, until it has spent as
  # long at the second or above. The gap keeps it from flapping.
  #slow_below_fps: 12
  #slow_until_fps: 15
  #slow_after: 10s
  # So is one whose scripts run this late for as long. 0s turns that off.
  #slow_above_lag: 10s

  # How long a pick counts as load while its group has not appeared. Work can
  # queue on a busy HC, so much less gives false stalls.
  #lapse_after: 45s
  # An HC is stalled once this many picks, at least stall_gap apart, have lapsed
  # with no new group. It then gets one group every trial_every, as a trial.
  #stall_picks: 3
  #stall_gap: 10s
  #trial_every: 1m

  # A replaced match's roster is refused while the new match has sent one within
  # this time, so that two game servers cannot take turns with one fleet.
  #match_guard: 10s

  # A call beyond these is refused: HCs in a roster, groups in a report, and
  # groups that are picked but not yet created.
  #max_hcs: 64
  #max_groups: 1024
  #max_reservations: 10000

  # For each kind of work:
  #   size      the units in a group whose size the game does not know
  #   spread    balanced: the largest group first, each to the lightest HC
  #             round-robin: the first to the lightest, the rest to each in turn
  #   fallback  with no HC to pick. local: create it on the server
  #             first-live: send it to the first HC that the game calls alive
  #             drop, skip: create nothing (drop logs a warning)
  #             mission: let the mission's own code decide
  # "other" is for any kind that is not listed. classic.yaml has the mission's
  # own behaviour, which can lose work.
  kinds:
    #town: {size: 8, spread: balanced, fallback: local}
    #static: {size: 1, spread: balanced, fallback: local}
    #team: {size: 10, spread: balanced, fallback: local}
    #patrol: {size: 6, spread: balanced, fallback: local}
    #wildcard: {size: 6, spread: balanced, fallback: local}
    #other: {size: 6, spread: balanced, fallback: local}

# More than one host
#
# `hcd init --advertise THIS-HOST'S-IP` sets these up, and prints the command
# for the other hosts. An address beyond loopback needs key_file.

# Where nodes find each other (TCP and UDP), and where they replicate (TCP).
#gossip: 127.0.0.1:7462
#raft: 127.0.0.1:7463
# The IP address at which other hosts reach this one, when gossip listens on
# 0.0.0.0. By default it is found at each start.
#advertise:
# Gossip addresses of nodes to join, tried for ever.
#join: []

# Shorter times notice a failure sooner. Longer ones suit a distant or busy host.
cluster:
  # How often a node is probed. A host counts as dead after about six.
  #probe_every: 400ms
  # How long the leader may be unheard before another is elected.
  #leader_timeout: 450ms
  # How often missing nodes are called.
  #rejoin_every: 1s
  # How long a voter may be down before a spare node takes its vote.
  #replace_after: 15s
  # How often a failed disk is tried again.
  #disk_retry: 3s
  # How long drain, weight and mode wait for the fleet to agree.
  #write_timeout: 4s

# Times are mission time, and distances are metres. client.yaml shows the
# settings for players' units, which this node watches too.
watchdog:
  # The AI groups on HCs and the server. Watching them changes nothing in the game.
  groups:
    # Whether hcd tries to free a stuck group. It never teleports one.
    #recover: false
    # A group is stuck once it has stayed this long this near to one place,
    # with a destination farther than the third. Less also finds those that wait.
    #stuck_time: 90s
    #stuck_radius: 10
    #min_destination_distance: 50
    # It is free again this far from that place.
    #freed_distance: 25
    # A spot on the map gathers the episodes within this distance.
    #spot_radius: 100
    # A survey of more groups is refused.
    #max_groups: 576
