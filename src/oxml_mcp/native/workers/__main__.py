import signal

# Ctrl-C reaches the whole process group, and it is for the server to act on.
signal.signal(signal.SIGINT, signal.SIG_IGN)

from oxml_mcp.native.workers.inside import main  # noqa: E402

main()
