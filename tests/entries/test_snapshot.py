import zipfile

import pytest

from scrabble_ref import ScrabbleError, player
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import is_program, take_snapshot
from tests.platforms import WINDOWS, needs_symlinks


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(folder, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "ada.zip", "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "ada.zip"


def snapshot_of(spec):
    return take_snapshot(entry_for(spec))


@pytest.fixture(params=[write, zipped], ids=["folder", "zip"])
def entry_of(request, tmp_path):
    return lambda files: request.param(tmp_path, files)


def test_a_file_brings_only_the_neighbours_that_it_uses(tmp_path):
    used = {
        "ada.py": "import helper, json\nopen('weights.txt')",
        "helper.py": "def later():\n    from kit.deep import thing",
        "kit/__init__.py": "",
        "kit/deep.py": "import helper",
        "weights.txt": "1",
    }
    write(tmp_path, used | {"bob.py": "", "marks.csv": ""})
    assert snapshot_of(tmp_path / "ada.py").files.keys() == used.keys()


def test_a_file_with_a_syntax_error_is_left_for_the_loader(tmp_path):
    assert list(snapshot_of(write(tmp_path, {"ada.py": "def ("}) / "ada.py").files) == ["ada.py"]


def test_wrapping_folders_and_clutter_are_dropped(entry_of):
    clutter = [
        "report.pdf",
        "__MACOSX/hw/._ada.py",
        "hw/ada/.DS_Store",
        "hw/ada/__pycache__/ada.pyc",
        "hw/venv/pyvenv.cfg",
        "hw/venv/bin/activate_this.py",
        "hw/env/conda-meta/history",
        "hw/env/lib/os.py",
    ]
    files = dict.fromkeys(["hw/ada/ada.py", "hw/ada/data/a.txt", *clutter], "")
    assert snapshot_of(entry_of(files)).files.keys() == {"ada.py", "data/a.txt"}


@pytest.mark.parametrize(("limit", "most"), [("MOST_BYTES", 100), ("MOST_FILES", 1)])
def test_too_large_an_entry_is_refused(entry_of, monkeypatch, limit, most):
    monkeypatch.setattr(f"scrabble_ref.entries.limits.{limit}", most)
    with pytest.raises(ScrabbleError, match="too large"):
        snapshot_of(entry_of({"ada.py": "#" * 60, "b.txt": "#" * 60}))


@needs_symlinks
def test_a_link_out_of_a_folder_is_not_followed(tmp_path):
    write(tmp_path, {"ada/ada.py": "", "bob.py": "secret"})
    (tmp_path / "ada/bob.py").symlink_to(tmp_path / "bob.py")
    assert list(snapshot_of(tmp_path / "ada").files) == ["ada.py"]


@pytest.mark.parametrize("name", ["../a.py", "a/../../a.py", "/a.py", "..\\a.py", "C:\\a.py"])
def test_a_zip_cannot_escape_its_folder(tmp_path, name):
    with pytest.raises(ScrabbleError, match="escape"):
        snapshot_of(zipped(tmp_path, {name: ""}))


def test_a_zip_may_use_backslashes(tmp_path):
    archive = zipped(tmp_path, {"ada\\ada.py": "", "ada\\data\\a.txt": ""})
    assert snapshot_of(archive).files.keys() == {"ada.py", "data/a.txt"}


@pytest.mark.parametrize(
    ("files", "compression", "cause"),
    [
        ({"a": "", "a/b.py": ""}, zipfile.ZIP_STORED, "both a file and a folder"),
        ({"a" * 300: ""}, zipfile.ZIP_STORED, "too long"),
        ({"a.py": ""}, zipfile.ZIP_BZIP2, "deflate"),
    ],
)
def test_a_zip_that_could_not_be_unpacked_is_refused(tmp_path, files, compression, cause):
    with pytest.raises(ScrabbleError, match=cause):
        snapshot_of(zipped(tmp_path, files, compression))


def test_a_zip_with_a_password_is_refused_for_that(tmp_path):
    with zipfile.ZipFile(tmp_path / "ada.zip", "w") as archive:
        archive.writestr("ada.py", "")
        archive.getinfo("ada.py").flag_bits |= 1
    with pytest.raises(ScrabbleError, match="has a password"):
        snapshot_of(tmp_path / "ada.zip")


def test_a_damaged_file_is_not_taken_for_a_password_by_its_name(tmp_path):
    archive = zipped(tmp_path, {"encrypted.py": "x = 1"}, zipfile.ZIP_STORED)
    archive.write_bytes(archive.read_bytes().replace(b"x = 1", b"x = 2"))
    with pytest.raises(ScrabbleError, match="Bad CRC"):
        snapshot_of(archive)


def test_damage_anywhere_in_a_zip_is_explained_or_harmless(tmp_path):
    archive = zipped(tmp_path, {"ada.py": "x = 1\n" * 20})
    whole = archive.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            archive.write_bytes(damaged)
            try:
                files = snapshot_of(archive).files
            except ScrabbleError as error:
                assert "ada.zip" in str(error)
            else:
                assert all(file.content == b"x = 1\n" * 20 for file in files.values())


@pytest.mark.parametrize(
    "manifest",
    [
        b"""command = "node 'my player.js'" """,
        b'# mine\r\nauthor = "ada"\r\ncommand = ["node", "my player.js"]\r\n',
        'command = ["node", "my player.js"]'.encode("utf-8-sig"),
        'command = ["node", "my player.js"]'.encode("utf-16"),
        '\N{BYTE ORDER MARK}command = ["node", "my player.js"]'.encode("utf-16-be"),
        '# by Zo\xeb\ncommand =\xa0["node", "my player.js"]'.encode("windows-1252"),
    ],
)
def test_a_manifest_gives_the_command(entry_of, manifest):
    path = entry_of({"ada/player.toml": manifest, "ada/my player.js": ""})
    assert snapshot_of(path).command == ("node", "my player.js")
    assert is_program(entry_for(path))


@pytest.mark.parametrize(
    "manifest",
    [
        "",
        "command = node player.js",
        'command = ""',
        'command = [""]',
        "command = [1]",
        'command = "node \'a"',
        'command = "node \\u0000"',
        '[player]\ncommand = "node a.js"',
    ],
)
def test_a_bad_manifest_is_answered_with_an_example(tmp_path, manifest):
    with pytest.raises(ScrabbleError, match=r'player\.toml.*command = "node player\.js"'):
        snapshot_of(write(tmp_path, {"player.toml": manifest}))


@pytest.mark.parametrize("build", ["1", "true", '{ run = "make" }', '" "'])
def test_a_build_that_is_no_command_is_refused(tmp_path, build):
    with pytest.raises(ScrabbleError, match=r'a build that cannot be run.*build = "gcc'):
        snapshot_of(write(tmp_path, {"player.toml": f'command = "./bot"\nbuild = {build}'}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_empty_manifest_is_refused_with_no_warning(tmp_path, caplog, encoding):
    with pytest.raises(ScrabbleError, match="gives no command"):
        snapshot_of(write(tmp_path, {"player.toml": "".encode(encoding)}))
    assert caplog.messages == []


@pytest.mark.parametrize("name", ["Player.toml", "player.toml.txt"])
def test_a_misnamed_manifest_is_pointed_out(entry_of, name):
    with pytest.raises(ScrabbleError, match=f"Rename ada/{name}"):
        snapshot_of(entry_of({f"ada/{name}": 'command = "node a.js"', "ada/a.js": ""}))


def test_an_unpacked_snapshot_has_the_same_files(tmp_path):
    write(tmp_path / "ada", {"player.toml": 'command = "./run"', "run": "", "data/a.txt": "1"})
    (tmp_path / "ada/run").chmod(0o755)
    snapshot = snapshot_of(tmp_path / "ada")
    assert snapshot.files["run"].executable or WINDOWS  # which has no such permission
    assert take_snapshot(snapshot.unpack(tmp_path / "copy")).files == snapshot.files


def test_a_digest_follows_content_and_not_name_or_place(tmp_path):
    def digest(folder, name, helper):
        write(tmp_path / folder, {name: "import helper", "helper.py": helper})
        return snapshot_of(tmp_path / folder / name).digest

    assert digest("a", "ada.py", "1") == digest("b", "zoe.py", "1") != digest("c", "ada.py", "2")


def test_a_folder_and_its_zip_have_one_digest(tmp_path):
    folder = write(tmp_path / "ada", {"ada.py": "1"})
    assert snapshot_of(folder).digest == snapshot_of(zipped(tmp_path, {"hw/ada.py": "1"})).digest


def test_function_players_with_other_settings_have_other_digests():
    def digest(enclosed, default):
        return snapshot_of(player(lambda turn, word=default: (enclosed, word))).pickled.digest

    assert digest(1, ("A",)) == digest(1, ("A",))
    assert len({digest(1, ("A",)), digest(2, ("A",)), digest(1, ("B",))}) == 3


@pytest.mark.parametrize("pack", [write, zipped])
@pytest.mark.parametrize("bot", ["bot.py", "src/bot.py"])
def test_empty_folders_change_no_digest(tmp_path, pack, bot):
    files = {bot: "open('logs/run.log', 'w')"}
    before = take_snapshot(entry_for(pack(tmp_path, files)))
    after = take_snapshot(entry_for(pack(tmp_path, files | {"logs/.gitkeep": ""})))
    assert after.files.keys() != before.files.keys() and after.digest == before.digest


@pytest.mark.parametrize("pack", [write, zipped])
def test_empty_folders_have_a_limit_of_their_own(tmp_path, pack, monkeypatch):
    monkeypatch.setattr("scrabble_ref.entries.limits.MOST_FOLDERS", 2)
    files = {"a.py": "", "b.py": "", "a/.gitkeep": "", "b/.gitkeep": ""}
    take_snapshot(entry_for(pack(tmp_path, files)))
    with pytest.raises(ScrabbleError, match="may hold 2 folders"):
        take_snapshot(entry_for(pack(tmp_path, files | {"c/.gitkeep": ""})))


def test_a_zips_folder_that_cannot_be_made_is_left_out(tmp_path):
    files = {
        "bot.py": "",
        "bot.py/logs/": "",
        "x" * 300 + "/": "",
        "env/pyvenv.cfg": "",
        "aux/": "",
    }
    entry = take_snapshot(entry_for(zipped(tmp_path, files))).unpack(tmp_path / "copy")
    assert [path.name for path in entry.path.iterdir()] == ["bot.py"]
