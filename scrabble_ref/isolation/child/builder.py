"""The script that runs an entry's build, in the place of a player: `python builder.py WORD...`.

All that the build prints goes to standard error, so none of it is taken for a message. The one
message is "built". If the build fails, this script exits with its status instead, as a shell would.
"""

import os
import shutil
import subprocess
import sys


def main(program: str, *arguments: str) -> int:
    # Java starts with a heap in proportion to the machine, which may be past the build's limit.
    os.environ["JAVA_TOOL_OPTIONS"] = "-Xms16m"
    # By its full path, or Windows would start neither gradle.bat nor ./gradlew.bat.
    command = [os.path.abspath(shutil.which(program) or program), *arguments]
    try:
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    except OSError as error:
        print(f"{program} cannot be started: {error.strerror}", file=sys.stderr)
        return 127
    if status == 0:
        print('{"type": "built"}', flush=True)
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
