"""A whole challenge: asks the daemon for each trial, runs it, and sends its recording."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path

from proof_replay.challenge.channel import Channel
from proof_replay.challenge.scratch import ScratchCopy, scratch_copy
from proof_replay.challenge.trial import Launch, new_recording
from proof_replay.chunks import chunks_of
from proof_replay.connection import call
from proof_replay.conversion import from_message
from proof_replay.types import Challenge, Progress
from proof_replay_stubs import challenge_pb2 as pb
from proof_replay_stubs.challenge_pb2_grpc import ChallengesStub

_OUTPUT_LINES = 15


def run_challenge(
    root: Path,
    command: Sequence[str],
    cwd: Path,
    *,
    run_id: str,
    mutate: bool,
    measure: bool,
    budget_seconds: float,
    on_progress: Callable[[Progress], None],
) -> Challenge:
    relative = "" if cwd == root else os.path.relpath(cwd, root)
    begin = pb.BeginChallengeRequest(run_id=run_id, command=command, cwd=relative, mutate=mutate, measure=measure)
    begun = call(root, lambda channel: ChallengesStub(channel).BeginChallenge(begin))
    request = pb.AdvanceRequest(challenge_id=begun.challenge_id, can_overlap=(os.cpu_count() or 1) > 1)
    runner, output, spent = None, "", 0.0
    with ExitStack() as stack:
        while (reply := call(root, lambda channel: ChallengesStub(channel).Advance(request))).HasField("trial"):
            on_progress(from_message(Progress, reply.trial))
            start = time.monotonic()
            # The copy is made at the first trial, because a repeated challenge may need no trial at all.
            if runner is None:
                copy = stack.enter_context(scratch_copy(root, dict(begun.files)))
                runner = stack.enter_context(closing(_TrialRunner(root, copy)))
            output = runner.run_and_submit(reply.trial) or output
            spent += time.monotonic() - start if reply.trial.mutants_total else 0
            request.is_out_of_time = spent > budget_seconds and reply.trial.step == "mutant"
    challenge = from_message(Challenge, reply.result)
    challenge.notes += (
        f"{path} is ignored and large, so it was not copied" for path in (runner.copy.left_out if runner else ())
    )
    if output and (challenge.problem or (challenge.measurement and challenge.measurement.unmeasured)):
        challenge.notes += (f"output: {line}" for line in output.strip().splitlines()[-_OUTPUT_LINES:])
    return challenge


class _TrialRunner:
    def __init__(self, root: Path, copy: ScratchCopy) -> None:
        self.copy = copy
        self._root = root
        # The command of the next trial, if the daemon could tell it.
        self._early: Launch | None = None

    def run_and_submit(self, trial: pb.Trial) -> str:
        """Returns the command's output if the trial failed where it should have passed, to help explain the failure."""
        early = self._early
        if early and not (trial.may_start_early and early.command == trial.command and early.is_waiting):
            self.close()
        early, self._early = self._early, None
        with ExitStack() as stack:
            recording = stack.enter_context(closing(early)).recording if early else new_recording(self.copy)
            channel, placeholder = Channel(recording), trial.channel_placeholder.encode()
            with channel.listening() if placeholder else nullcontext():
                written = {path: own.replace(placeholder, channel.address) for path, own in trial.written.items()}
                self.copy.prepare(written, trial.removed)
                launch = early or stack.enter_context(closing(Launch(self.copy, recording, trial, trial.command)))
                if trial.following_command:
                    self._early = Launch.held(self.copy, trial)
                header = launch.run(trial)

            def parts() -> Iterator[pb.SubmitTrialRequest]:
                yield pb.SubmitTrialRequest(header=header)
                yield from (pb.SubmitTrialRequest(report=report) for report in channel.reports)
                yield from (pb.SubmitTrialRequest(chunk=part) for part in chunks_of(sorted(recording.glob("*.ndjson"))))

            call(self._root, lambda channel: ChallengesStub(channel).SubmitTrial(parts()))
            failed_unexpectedly = header.exit_code and trial.step in ("today", "control", "measure")
            is_telling = failed_unexpectedly and not trial.may_start_early
            return (recording / "output").read_text(errors="replace") if is_telling else ""

    def close(self) -> None:
        if self._early:
            self._early.close()
        self._early = None
