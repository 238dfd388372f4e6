# One recording cut into rotation chunks and size-limited stream files.
. /common.sh
SUBBUF=128k SUBBUFS=64 FILE_SIZE=256k
session --output /out/trace
enable_usual
lttng enable-rotation --timer 1500000
record
