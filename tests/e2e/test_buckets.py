"""A registered brain lands in a bucket and becomes searchable."""

import io
import json
from urllib.parse import quote_plus

from brainseek.errors import NotFoundError
from tests.support.results import ids, names
from tests.support.servers import eventually


def test_a_file_put_into_a_watched_bucket_is_found_with_no_other_call(s3, empty, fly):
    bucket, awkward = s3.new_bucket(), "día 1/a+b %20#.tif"
    empty.watch(f"s3://{bucket}/registered")
    for key, path in {"one.tif": fly(0), "other.tif": fly(5), awkward: fly(0, 1)}.items():
        s3.client.fput_object(bucket, f"registered/{key}", str(path))
    s3.client.put_object(bucket, "registered/one.json", io.BytesIO(sidecar := b'{"Line": "R1"}'), len(sidecar))
    s3.client.fput_object(bucket, "elsewhere/not-watched.tif", str(fly(1)))

    eventually(lambda: names(empty.search("one.tif")) == [awkward, "other.tif"], tolerating=NotFoundError)
    eventually(lambda: empty.image("one.tif").metadata == {"line": "R1"})
    assert empty.image(awkward).uri == f"s3://{bucket}/registered/{awkward}"
    assert empty.preview(awkward)[8:12] == b"WEBP"

    s3.client.remove_object(bucket, "registered/other.tif")
    eventually(lambda: names(empty.search("one.tif")) == [awkward])
    assert empty.info().images.missing == 1


def test_the_pipeline_can_report_a_file_twice_and_poll_it(stack, s3, empty, fly):
    s3.client.fput_object(bucket := s3.new_bucket(), "out/x.tif", str(fly(0)))
    call = {"uri": f"s3://{bucket}/out/x.tif", "id": "brain-1", "metadata": {"line": "R1", "sex": "M"}}
    replies = [stack.http.post(f"/v1{empty.path}/images", json=call) for _ in range(2)]
    [location] = {reply.headers["Location"] for reply in replies}
    assert [reply.status_code for reply in replies] == [202, 202]
    eventually(lambda: stack.http.get(location).json()["state"] == "indexed")
    assert ids(empty) == ["brain-1"]
    assert empty.image("brain-1").metadata == {"line": "R1", "sex": "male"}
    assert empty.info().images.searchable == 1

    s3.client.fput_object(bucket, "out/x.tif", str(fly(1)))
    stack.http.post(f"/v1{empty.path}/images", json=call | {"metadata": {"line": "R2"}})
    eventually(lambda: stack.http.get(location).json()["cause"] == "id-clash")
    assert empty.image("brain-1").metadata["line"] == "R1"
    stack.http.post(f"/v1{empty.path}/images", json=call | {"metadata": {"line": "R2"}, "replace": True})
    eventually(lambda: empty.image("brain-1").metadata["line"] == "R2")


def test_a_reported_file_that_is_not_there_is_refused_at_once(stack, s3, empty):
    reply = stack.http.post(f"/v1{empty.path}/images", json={"uri": f"s3://{s3.new_bucket()}/absent.tif"})
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert "absent.tif" in reply.json()["detail"]


def test_an_event_brings_a_file_in_before_the_next_listing(stack, s3, empty, fly, postpone_listings):
    empty.watch(f"s3://{(bucket := s3.new_bucket())}")
    empty.wait()
    postpone_listings(bucket)
    for key in ("a b+c.tif", "unannounced.tif"):
        s3.client.fput_object(bucket, key, str(fly(0)))
    event = {"Records": [{"s3": {"bucket": {"name": bucket}, "object": {"key": quote_plus("a b+c.tif")}}}]}
    stack.http.post("/v1/events/s3", content=json.dumps(event), headers={"Content-Type": "application/json"})
    eventually(lambda: empty.info().images.searchable)
    assert ids(empty) == ["a b+c.tif"]
