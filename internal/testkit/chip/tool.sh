# The body of a chip's mstflint and mstconfig. The lines above it set dir, library, name and tool.
# It notes the call, takes the variables that are set for its kind, and runs the real tool on the chip.

# The loader would only warn, and run the tool on the machine's own devices.
if [ ! -r "$library" ]; then
  echo "chip: $library is gone; make the chip again" >&2
  exit 125
fi

kind=other
for word; do
  case "$name $word" in
  "mstflint ri" | "mstflint rb") kind=read ;;
  "mstflint b" | "mstflint burn") kind=burn ;;
  "mstconfig q" | "mstconfig query") kind=settings ;;
  "mstconfig set" | "mstconfig reset" | "mstflint e" | "mstflint wbne" | "mstflint wwne") kind=store ;;
  esac
done
printf '%s\n' "$kind $name $*" >>"$dir/calls"

also=
case $kind in
burn | store) : >"$dir/variables/written" ;;
read | settings) [ -e "$dir/variables/written" ] && also=read-back ;;
esac

set -a
CHIP_TRACE=$dir/trace
for file in any $kind $also; do
  [ -e "$dir/variables/$file" ] && . "$dir/variables/$file"
done
CHIP_DIR=$dir
LD_PRELOAD=$library
exec "$tool" "$@"
