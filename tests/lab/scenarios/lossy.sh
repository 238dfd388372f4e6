# Buffers too small for the load, so that the tracer discards events.
. /common.sh
SUBBUF=4k SUBBUFS=2
session --output /out/trace
enable_usual
add_ids
record
