"""The text pass as a job. Its plan settles the photos that are skipped, and opens no file."""

from edgel.errors import MissingDecoder, ModelUnavailable, NotFound, StoreError
from edgel.indexing import text_pass
from edgel.indexing.asking import asked_among
from edgel.jobs.kind import JobPlan, Outcome, Work, even_bounds
from edgel.jobs.passes import end_of_pass
from edgel.schema.job import Job
from edgel.schema.lines import Line
from edgel.store.log.state import Commit, State
from edgel.store.segments.columns import Rows
from edgel.store.segments.keys import hex_ids
from edgel.store.snapshot import Snapshot
from edgel.store.tables.text import Origin, write_text

# A second of work in photos, and half a minute in full pages.
BATCH_PICTURES = 16
# A job is written again with each batch, so it names only its first few failures.
MOST_NOTES = 10
POSTPONED = "Some files could not be opened to read their text. The next rescan tries again."


def plan(work: Work) -> JobPlan:
    state, snapshot = work.store.state_and_snapshot()
    rows, roots = text_pass.due(state, snapshot, work.job)
    if not len(rows):
        return JobPlan()
    efforts = text_pass.efforts(snapshot, rows)
    to_read, skipped = efforts > 0, snapshot.pictures.ids(rows[efforts == 0])
    origins = dict.fromkeys(skipped, Origin.SKIPPED)
    return JobPlan(
        columns={"id": snapshot.pictures.take("id", rows[to_read]), "effort": efforts[to_read]},
        bounds=even_bounds(int(to_read.sum()), BATCH_PICTURES),
        added=write_text(work.store.path, dict.fromkeys(skipped, ()), origins),
        working_in=roots,
    )


def batch(work: Work, items: Rows) -> Outcome:
    state, snapshot = work.store.state_and_snapshot()
    ids, efforts = hex_ids(work.columns["id"][items]), work.columns["effort"][items].tolist()
    # Some may have been forgotten since the plan, or their folders told to do without.
    wanted = asked_among("text", state, snapshot, work.job.paths, ids)
    lines: dict[str, list[Line]] = {}
    origins, notes, postponed = dict[str, Origin](), list[str](), 0
    for position, (picture_id, effort) in enumerate(zip(ids, efforts, strict=True)):
        if picture_id not in wanted or snapshot.text.origin(picture_id) == Origin.TEXT_LAYER:
            continue
        match _read(work, snapshot, picture_id, effort, position):
            case None:
                postponed += 1
            case str(reason):
                lines[picture_id], origins[picture_id] = snapshot.lines(picture_id), Origin.FAILED
                [file] = snapshot.files([picture_id], most=1)[picture_id]
                notes.append(f"The text of {file.path} cannot be read: {reason}.")
            case found:
                lines[picture_id], origins[picture_id] = found, Origin.READ

    def with_notes(job: Job, _: State) -> Commit:
        job = job.with_notes(*notes[: max(0, MOST_NOTES - len(job.notes))])
        return Commit(jobs=(job.with_notes(POSTPONED) if postponed else job,))

    return Outcome(
        added=write_text(work.store.path, lines, origins, text_pass.recognizer_key()),
        counts={"described": len(lines) - len(notes), "failed": len(notes)},
        postponed=postponed,
        is_valid=lambda: work.store.snapshot().holds(lines),
        commit=with_notes,
    )


finish = end_of_pass


def _read(
    work: Work, snapshot: Snapshot, picture_id: str, effort: int, position: int
) -> list[Line] | str | None:
    """The lines, or why the picture gives none. None if another try may do better."""
    # Imported here, since the parent process only plans.
    from edgel.indexing.read_text import read_text
    from edgel.ocr import networks

    if crash := work.attempt.crashes.get(position):
        return f"it {crash.reason}"
    # Loaded now, so that no file is blamed for an error or a kill during the loading.
    networks.detector()
    networks.recognizer()
    with work.attempt.at("read", position):
        try:
            # The time limit holds for each step, since a long page has thousands of lines.
            return read_text(snapshot, picture_id, effort, work.attempt.renew)
        except (ModelUnavailable, StoreError):
            raise
        except Exception as error:  # The errors of OpenCV and ONNX Runtime share no base class.
            cause = error.__cause__ or error
            passing = isinstance(error, NotFound | MissingDecoder) or getattr(cause, "errno", None)
            return None if passing or isinstance(cause, MemoryError) else str(error).rstrip(".\n")
