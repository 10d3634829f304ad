#!/bin/sh
# Runs a command in a network that has only loopback, since ROS and MPI listen on every interface.
if [ "$(id -u)" = 0 ]; then apart="unshare --net"; else apart="unshare --net --map-root-user"; fi
if ! $apart true; then
  echo "skipped: this machine allows no network namespace"
  exit 77
fi
PATH=$PATH:/usr/sbin exec $apart sh -c 'ip link set lo up && exec "$@"' isolated "$@"
