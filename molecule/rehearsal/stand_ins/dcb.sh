#!/bin/sh
# A stand-in for iproute2's dcb, since virtio NICs have no data centre bridging. Like a NIC, it forgets at a reboot.
set -eu
mkdir -p /run/dcb
case "$*" in
  "-j -N pfc show dev "*" prio-pfc")
    on=$(cat "/run/dcb/$6.pfc" 2>/dev/null || true)
    flags=$(for priority in 0 1 2 3 4 5 6 7; do [ "$priority" = "$on" ] && echo true || echo false; done | paste -sd,)
    echo "{\"prio_pfc\":[$flags]}" ;;
  "-j -N app show dev "*" dscp-prio")
    [ -e "/run/dcb/$6.app" ] && echo "{\"dscp_prio\":[$(cat "/run/dcb/$6.app")]}" || echo '{}' ;;
  "dcbx set dev "*" host ieee") ;;
  "pfc set dev "*" prio-pfc all:off "[0-7]:on) echo "${7%:on}" >"/run/dcb/$4.pfc" ;;
  "pfc set dev "*" prio-pfc all:off") rm -f "/run/dcb/$4.pfc" ;;
  "app replace dev "*" dscp-prio "*)
    nic=$4
    shift 5
    printf '[%s]\n' "$@" | tr : , | paste -sd, >"/run/dcb/$nic.app" ;;
  "app del dev "*" dscp-prio "*) rm -f "/run/dcb/$4.app" ;;
  *) echo "The stand-in does not know: dcb $*" >&2; exit 1 ;;
esac
