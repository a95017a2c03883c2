"""Other Pythons with the wheel installed: each function returns the command that starts one."""

import os
import shutil
import subprocess
import sys

NEWEST, FOR_WINDOWS = "3.15", "3.14"


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def conda_python(folder, version, *more):
    create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", *more]
    subprocess.run([*create, "--prefix", folder, f"python={version}"], check=True)


def lowest(folder, wheel, requirements):
    assert sys.version_info[:2] == (3, 11)
    uv("venv", "--python", sys.executable, folder)
    python = folder / "bin/python"
    uv("pip", "install", "-p", python, "--resolution", "lowest-direct", "-r", requirements, wheel)
    return [python], {}


def newest(folder, wheel, _):
    conda_python(folder, NEWEST)
    uv("pip", "install", "-p", folder / "bin/python", wheel)
    return [folder / "bin/python"], {}


def windows(folder, wheel, _):
    """Windows' own wheels under Wine 8, with what that lacks made up."""
    conda_python(folder, FOR_WINDOWS, "--platform", "win-64")
    # Wine could take this for Lib.
    shutil.rmtree(folder / "lib", ignore_errors=True)
    packages = folder / "Lib/site-packages"
    platform = ("--python-platform", "windows", "--python-version", FOR_WINDOWS)
    uv("pip", "install", "--no-compile-bytecode", "--target", packages, *platform, wheel)
    shutil.copytree(packages / "share", folder / "share", dirs_exist_ok=True)
    lacking = "import _winapi\nvars(_winapi).pop('CopyFile2', None)\n"
    (packages / "sitecustomize.py").write_text(lacking, encoding="utf-8")
    # Extensions written in Rust take their random bytes from this library.
    exports = folder / "random.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", encoding="utf-8")
    link = ["ld", "--shared", "-m", "i386pep", "--entry", "0", exports]
    subprocess.run([*link, "--output", folder / "bcryptprimitives.dll"], check=True)
    environment = {
        "WINEPREFIX": str(folder.with_name("wine")),
        "WINEDEBUG": "-all",
        "LC_ALL": "C.UTF-8",
        # Python's own C runtime, and none of the parts that would hang or open a window.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;wbemprox,mscoree,mshtml,winedbg.exe=",
    }
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=os.environ | environment, check=True)
    return ["wine", folder / "python.exe"], environment
