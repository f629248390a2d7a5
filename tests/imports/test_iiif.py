"""IIIF manifests and collections of versions 2 and 3, and the sizes that image services are asked for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.models import Painting
from collector.pictures.sources.iiif_documents import Image, canvases, description, image_on, members
from collector.pictures.sources.iiif_sizes import request_for
from tests.support.host import jpeg

V2, V3 = (f"http://iiif.io/api/presentation/{version}/context.json" for version in (2, 3))
IMAGE2, IMAGE3 = (f"http://iiif.io/api/image/{version}/context.json" for version in (2, 3))
LEVEL = "http://iiif.io/api/image/2/level{}.json".format
WIDE = {"width": 6000, "height": 4000}


def manifest2(host, name, seed):
    host.add(f"/{name}/info.json", {"@context": IMAGE2, "profile": [LEVEL(1)]} | WIDE)
    host.add(f"/{name}/full/2400,/0/default.jpg", jpeg(seed))
    resource = {
        "@id": f"{host.url}/{name}/full/full/0/default.jpg",
        "@type": "dctypes:Image",
        "service": {"@context": IMAGE2, "@id": f"{host.url}/{name}", "profile": LEVEL(1)},
    }
    return {
        "@context": V2,
        "@type": "sc:Manifest",
        "label": [{"@value": "Aube", "@language": "fr"}, {"@value": "Dawn", "@language": "en"}],
        "metadata": [
            {"label": "Creator", "value": "<span><a href='x'>Corot</a> &amp; pupil</span>"},
            {"label": "Tag", "value": ["sky", "sea"]},
            {"label": "Title", "value": "Dawn"},
        ],
        "license": "https://creativecommons.org/publicdomain/zero/1.0/",
        "sequences": [{"canvases": [{"label": "p. 1", "images": [{"resource": resource}]}]}],
    }


def canvas3(label, *bodies):
    annotations = [{"motivation": "painting", "body": body, "target": "canvas"} for body in bodies]
    return {"type": "Canvas", "label": {"none": [label]}, "items": [{"items": annotations}]}


def by_style(held):
    return sorted((key.partition("/")[0], cells["title"]) for key, cells in held().items())


def test_a_version_2_manifest_gives_its_picture_at_our_size_with_its_metadata(take, held, host):
    take(host.add("/manifest", manifest2(host, "a", 1)))
    [(key, cells)] = held().items()
    assert key.startswith("Dawn/a-")
    rights = "https://creativecommons.org/publicdomain/zero/1.0/"
    assert cells == {"title": "Dawn", "artist": "Corot & pupil", "rights": rights, "Tag": "sky; sea"}
    assert host.asked == ["/manifest", "/a/info.json", "/a/full/2400,/0/default.jpg"]


def test_a_version_3_manifest_gives_a_picture_for_each_canvas_that_has_one(take, held, host):
    def image(name, seed, **more):
        return {"type": "Image", "id": host.add(f"/{name}/1.jpg", jpeg(seed, (90 + seed, 60)))} | more

    gone = [{"id": f"{host.url}/gone", "type": "ImageService3", "profile": "level1"}]
    items = [
        canvas3("plain", image("a", 1)),
        canvas3("choice", {"type": "Choice", "items": [image("b", 2), image("x-ray", 3)]}),
        canvas3("service gone", image("c", 4, service=gone)),
        canvas3("film", {"type": "Video", "id": f"{host.url}/film"}),
        {"type": "Canvas", "label": {"none": ["lost page"]}},
    ]
    report = take(host.add("/m", {"@context": V3, "type": "Manifest", "label": {"de": ["Buch"]}, "items": items}))
    assert dict(Painting.objects.values_list("title", "width")) == {
        "Buch: plain": 91,
        "Buch: choice": 92,
        "Buch: service gone": 94,
    }
    assert (report["rows_without_picture"], report["skipped"]) == (2, [])


def test_a_busy_service_is_not_replaced_by_the_manifests_smaller_file(take, held, host):
    manifests = [manifest2(host, name, seed) for seed, name in enumerate("ab")]
    host.add("/a/info.json", lambda request: request.answer(502))
    host.add("/a/full/full/0/default.jpg", jpeg(9))
    report = take(host.add("/all", {"@context": V2, "@type": "sc:Collection", "manifests": manifests}))
    assert (len(held()), report["skipped"][0]["reason"]) == (1, "127.0.0.1 answered 502 Bad Gateway")


def test_collections_nest_page_loop_and_have_gaps(take, held, host):
    def reference(path, document):
        return {"@id": host.add(path, document), "@type": document["@type"]}

    def collection(label, **parts):
        return {"@context": V2, "@type": "sc:Collection", "label": label, **parts}

    first, second = reference("/m1", manifest2(host, "a", 1)), reference("/m2", manifest2(host, "b", 2))
    last_page = host.add("/page2", collection("Page 2", manifests=[second, {"@id": f"{host.url}/gone"}]))
    paged = collection("Prints/Drawings", first=host.add("/page1", collection("Page 1", manifests=[], next=last_page)))
    loop = {"@id": f"{host.url}/top", "@type": "sc:Collection"}
    top = collection("All", collections=[reference("/paged", paged), loop], manifests=[first, first])
    report = take(host.add("/top", top))
    assert by_style(held) == [("All", "Dawn"), ("Prints_Drawings", "Dawn")]
    assert [each["file"] for each in report["skipped"]] == [f"{host.url}/gone"]
    assert host.asked.count("/m1") == 1


@pytest.mark.parametrize(
    ("info", "asked"),
    [
        ({"@context": IMAGE3, "profile": "level1"} | WIDE, "2400,/0/default"),
        ({"@context": IMAGE3, "profile": "level2", "width": 4000, "height": 6000}, "1600,/0/default"),
        ({"@context": IMAGE3, "profile": "level2", "width": 900, "height": 600}, "max/0/default"),
        ({"@context": IMAGE2, "profile": [LEVEL(2)], "width": 900, "height": 600}, "full/0/default"),
        ({"@context": IMAGE2, "profile": [LEVEL(2), {"maxWidth": 843}]} | WIDE, "843,/0/default"),
        ({"@context": IMAGE3, "profile": "level1", "maxArea": 1_500_000} | WIDE, "1500,/0/default"),
        ({"@context": IMAGE3, "profile": "level0"} | WIDE, "max/0/default"),
        (
            {"@context": IMAGE3, "profile": "level0", "sizes": [{"width": 1500, "height": 1000}, WIDE]} | WIDE,
            "6000,4000/0/default",
        ),
        (
            {"@context": IMAGE2, "profile": LEVEL(0), "sizes": [{"width": 3000, "height": 2000}]} | WIDE,
            "3000,/0/default",
        ),
        ({"profile": "http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level1"} | WIDE, "2400,/0/native"),
    ],
)
def test_a_service_is_asked_only_for_what_it_offers(info, asked):
    assert request_for(Image("", "service"), info) == f"service/full/{asked}.jpg"


@given(st.integers(200, 30_000), st.integers(200, 30_000), st.integers(300, 5000), st.integers(10**5, 10**7))
def test_no_size_is_asked_for_beyond_the_services_limits_or_ours(width, height, most, area):
    info = {
        "@context": IMAGE3,
        "profile": "level1",
        "width": width,
        "height": height,
        "maxWidth": most,
        "maxArea": area,
    }
    size = request_for(Image("", "service"), info).split("/")[2]
    asked = width if size == "max" else int(size[:-1])
    high = round(asked * height / width)
    assert asked <= min(width, most, 2400)
    assert high <= most
    assert asked * high <= area


KEYS = st.sampled_from(
    "id type items body images resource sequences canvases service label value metadata selector source @value".split()
)
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "Image", "Choice", "SpecificResource", "<b>x</b>"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
)


@given(st.dictionaries(KEYS, ANY_JSON))
def test_a_document_of_any_shape_reads_as_text_or_as_nothing(document):
    for part in [document, *canvases(document), *members(document)]:
        assert all(isinstance(cell, str) for cell in [*description(part).values(), *(image_on(part) or ())])


def test_every_canvas_is_kept_when_the_users_column_names_the_whole_manifest(take, held, host):
    items = [
        canvas3(side, {"type": "Image", "id": host.add(f"/{side}", jpeg(len(side)))}) for side in ("front", "back")
    ]
    metadata = [{"label": {"en": ["Number"]}, "value": {"none": ["17"]}}]
    address = host.add("/m", {"@context": V3, "type": "Manifest", "items": items, "metadata": metadata})
    for added in (2, 0):
        assert take(address, columns=[("file_name", "Number")], style="S")["added"] == added
    assert {key[:9]: cells for key, cells in held().items()} == {
        "S/17": {"title": "front"},
        "S/17-back": {"title": "back"},
    }
