import os
import time
import uuid

import pytest
from sqlalchemy import select, update

from brainseek import keys
from brainseek.catalog.collections import lock_collection
from brainseek.catalog.generations import generations_of, rollback_targets
from brainseek.catalog.tables import Generation, GenerationState, Job, JobState, Key
from brainseek.intake import files
from brainseek.jobs import kinds, ledger
from brainseek.operations.checking import check
from brainseek.operations.cleanup import clean_up
from brainseek.operations.scratch import sweep_scratch
from brainseek.operations.usage import holding_objects
from tests.operations.frozen import COLLECTION, replies
from tests.operations.helpers import backend_of, ignore, keys_in
from tests.support.servers import eventually

DAY = 24 * 3600


@pytest.fixture
def clean_up_later(home, monkeypatch):
    """Lets some days pass, and cleans up."""
    real, passed = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real() + passed[0])

    def later(days):
        passed[0] += days * DAY
        clean_up(home)

    for _ in range(3):  # whatever the frozen home has that is due
        later(8)
    return later


def put(home, key):
    home.objects.put(key := key.replace("ID", uuid.uuid4().hex), b"litter")
    os.utime(home.objects.path(key), (time.time(), time.time()))
    return key


def test_orphans_go_after_the_grace_period_and_nothing_else_does(home, clean_up_later):
    foreign = {put(home, key) for key in ("images/holiday.jpg", "notes/ID/a", "results/final/a")}
    before, answered = keys_in(home), replies(home)
    segment = next(key for key in before if key.endswith("model.npz")).replace("model.npz", "ID/held.npz")
    image = next(key for key in before if key.endswith("previews.npz")).replace("previews.npz", ".ID.partial")
    names = ("images/ID/a.npz", "originals/ID/a.tif", "generations/ID/model.npz", "results/999/a", "spaces/ID.npz")
    orphans = {put(home, key) for key in (*names, segment, image)}
    clean_up_later(30)  # they are old, but may have been in use until now
    clean_up_later(0.9)
    assert keys_in(home) == before | orphans
    clean_up_later(0.2)
    assert keys_in(home) == before >= foreign
    assert replies(home) == answered


def test_a_removed_image_takes_its_original_along_but_not_during_a_backup(home, clean_up_later):
    with home.catalog.write() as session:
        files.remove(session, lock_collection(session, COLLECTION), "SIM001_1.tif")
    before = keys_in(home)
    clean_up_later(0)
    with holding_objects(home.catalog) as keep_holding:
        for _ in range(30):
            keep_holding()
            clean_up_later(1 / 25)
        assert keys_in(home) == before
    clean_up_later(0)
    gone = before - keys_in(home)
    assert {key.partition("/")[0] for key in gone} == {"images", "originals"}
    assert [key.rpartition("/")[2] for key in gone if key.startswith("originals/")] == ["SIM001_1.tif"]
    assert check(home, None, ignore, quick=False) == []


def test_an_original_that_is_added_again_is_spared(home, clean_up_later):
    key = put(home, "originals/ID/a.tif")
    clean_up_later(0)
    os.utime(home.objects.path(key), (time.time() + 2 * DAY,) * 2)
    clean_up_later(2)
    assert key in keys_in(home)


def test_generations_go_except_for_a_rollback_and_the_newest(home, clean_up_later):
    with home.catalog.write() as session:
        live = session.scalars(select(Generation).filter_by(method="pattern", state=GenerationState.LIVE)).one()
        session.execute(Generation.__table__.delete().where(Generation.state != GenerationState.LIVE))
        same = {column.name: getattr(live, column.name) for column in Generation.__table__.columns}
        ages = {"ancient": -2, "previous": -1, "overtaken": 1, "newest": 2, "abandoned": 3}
        states = ["retired", "retired", "held", "held", "building"]
        for (name, age), state in zip(ages.items(), states, strict=True):
            times = {"created_at": live.created_at + age, "changed_at": time.time()}
            session.add(Generation(**same | times | {"id": name, "state": GenerationState(state)}))
        refit = ledger.submit(session, kinds.REFIT, live.collection_id)

    def left():
        with home.catalog.read() as session:
            return {each.id for each in generations_of(session, live.collection_id, *GenerationState)} & ages.keys()

    clean_up_later(2)
    assert left() == ages.keys()
    with home.catalog.write() as session:
        ledger.finish(session, session.get_one(Job, refit), None)
    clean_up_later(0)
    assert left() == {"previous", "newest"}
    with home.catalog.write() as session:
        assert rollback_targets(session, lock_collection(session, COLLECTION), None) == ["previous"]


def test_uploads_jobs_and_sessions_expire_and_reports_stay(home, clean_up_later):
    upload = put(home, "uploads/1/ID/original/a.tif")
    with home.catalog.write() as session:
        export, report, batch = (
            ledger.submit(session, kind, 1) for kind in (kinds.EXPORT, kinds.EVALUATE, kinds.BATCH)
        )
        session.execute(update(Job).where(Job.id.in_((export, report, batch))).values(state=JobState.DONE))
        keys.derive(session, session.scalars(select(Key)).one(), "link")
    results = [put(home, f"results/{job}/a") for job in (export, report, batch)]
    clean_up_later(0.9)
    assert keys_in(home) >= {upload, *results}
    clean_up_later(0.2)
    assert upload not in keys_in(home)
    clean_up_later(1.1)
    assert keys_in(home) & set(results) == set(results[1:])
    clean_up_later(7)
    clean_up_later(2)
    assert keys_in(home) & set(results) == {results[1]}
    with home.catalog.read() as session:
        assert session.scalars(select(Job.id)).all() == [report]
        assert session.scalars(select(Key.kind)).all() == [keys.ADMIN]


def test_the_services_clean_up_by_themselves(rough):
    backend = backend_of(rough.home)
    os.utime(upload := backend.objects.path(put(backend, "uploads/1/ID/about.json")), (0, 0))
    eventually(lambda: not upload.exists())


def test_scratch_is_swept_unless_it_is_in_use(home):
    (left := home.scratch_root / "of-a-killed-worker").mkdir()
    with home.scratch() as used:
        for folder in (left, used):
            os.utime(folder, (0, 0))
        sweep_scratch(home.scratch_root)
        assert list(home.scratch_root.iterdir()) == [used]
