# Sourced by both sessions. Makes a user of whichever uid the container runs as: D-Bus and LibreOffice insist on one.
gid=$(id -g)
echo "$USER:x:$(id -u):$gid:Hotdesk:$HOME:/bin/sh" >/tmp/.passwd
echo "$USER:x:$gid:" >/tmp/.group
export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/tmp/.passwd NSS_WRAPPER_GROUP=/tmp/.group

mkdir -m 700 "$XDG_RUNTIME_DIR"
# The applications compare modification times to tell whether a profile is still good.
find /opt/hotdesk/home -mindepth 1 -maxdepth 1 -exec cp -RP --preserve=timestamps -t "$HOME" {} +
