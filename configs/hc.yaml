# hcd on a further host that runs HCs. `hcd init` on the first host prints the
# command that writes this file.
#
# Each setting is shown with its default. To change one, remove the # before it.
# Then run `hcd config check`, and `hcd service restart`.
# Times need a unit: 250ms, 15s, 2m. Write paths without double quotes.
# server.yaml explains the other sections; if you change "delegation" there,
# make the same change here.

# server, hc or client.
role: hc
# This node's name, unique in the fleet. By default, the host's name.
#name:
# Where drains, weights and events are stored. By default
# C:\ProgramData\hcd\data, or /var/lib/hcd.
#data_dir:
# The fleet's secret: the same on every host. A relative path starts from this
# file's folder.
#key_file:

# Gossip addresses of nodes to join, tried for ever: [192.168.1.10:7462].
# One is enough, since a node remembers the others.
#join: []
# Where nodes find each other (TCP and UDP), and where they replicate (TCP).
# Other hosts can reach 0.0.0.0, which needs key_file.
#gossip: 127.0.0.1:7462
#raft: 127.0.0.1:7463
# The IP address at which other hosts reach this one. By default it is found at
# each start; set it behind NAT.
#advertise:

# Where games on this host call in; loopback only. If you change it, tell the
# extension too, in hcd.ini.
#bridge: 127.0.0.1:7460
# The page, the API and the metrics. The hcd commands read it from this file.
#http: 127.0.0.1:7461
# A password for all of those, of 16 characters or more. An http address beyond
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
