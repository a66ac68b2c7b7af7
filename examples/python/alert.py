"""Raises an alert for each error that a recorder finds, including those found while this was not running.

    python3 alert.py tcp://127.0.0.1:7447
"""

import sys

import hindsight


def alert(finding: hindsight.Finding) -> None:
    # A real one would page someone. The id is stable, so the pager can drop a repeat.
    print(f"{finding.id} {finding.rule} in {finding.match!r}: {finding.message!r}", flush=True)


def main(endpoint: str) -> None:
    with hindsight.Subscriber(endpoint, name="alert", events=False, findings=True) as subscriber:
        for message in subscriber:
            if isinstance(message, hindsight.Finding) and message.severity == "error":
                alert(message)
            subscriber.acknowledge()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: alert.py ENDPOINT")
    try:
        main(sys.argv[1])
    except hindsight.Error as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
