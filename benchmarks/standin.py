"""Scripted models on loopback, for trying Jurat with no key.

    python benchmarks/standin.py 8950
    jurat review adr.md --rubric adr --author human --judge compat/standin --base-url http://127.0.0.1:8950/v1

The word DEFECT in an artifact is a major defect, and earns every criterion its worst score. All else earns the best.
"""

import argparse
from contextlib import suppress

from standin_script import reply
from standin_server import Server

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("port", type=int)
    try:
        server = Server(reply, parser.parse_args().port)
    except (OSError, OverflowError) as error:
        parser.error(f"that port can't be used: {error}")
    with server, suppress(KeyboardInterrupt):
        print(f"Serving at http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
