"""The compiled sweep must use packed instructions, on this CPU and with only AVX2.

A whole vector of lanes must be packed: 32 in registers of 8, or else 16 in registers of 4 or 2.
"""

import os
import platform
import re
import subprocess
import sys

import llvmlite.binding as llvm
import pytest

from benchmarks.kernel import AVX2

# Code loaded from the cache cannot be inspected, so this compiles into an empty one.
PRINT_CODE = """
import sys
from farkle_kernels.sweeps import sweep
from farkle_solver import load_rules
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps.tasks import warm_up

warm_up(Problem(load_rules()))
(code,) = getattr(sweep._sweep, sys.argv[1])().values()
print(code)
"""

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
HAS_AVX2 = IS_X86 and llvm.get_host_cpu_features().get("avx2")


def compiled(form, cache, settings):
    env = os.environ | settings | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-c", PRINT_CODE, form], env=env, text=True)


def longest_block(assembly, *instructions):
    """The most packed instructions that one straight run of code has of every kind."""
    blocks = re.split(r"^\.?L\w+:", assembly, flags=re.MULTILINE)
    return max(min(len(re.findall(name, block)) for name in instructions) for block in blocks)


@pytest.mark.slow
def test_the_inner_loop_is_packed_on_this_cpu(tmp_path):
    packed = (r"maxpd", r"(?:fmadd\d+|mul)pd") if IS_X86 else (r"fcmgt\S*.*2d", r"fmla\S*.*2d")
    assert longest_block(compiled("inspect_asm", tmp_path, {}), *packed) >= 4


@pytest.mark.slow
@pytest.mark.skipif(not HAS_AVX2, reason="this CPU has no AVX2")
def test_the_inner_loop_is_packed_with_avx2_alone(tmp_path):
    assembly = compiled("inspect_asm", tmp_path, AVX2)
    assert "zmm" not in assembly
    assert longest_block(assembly, r"vmaxpd.*ymm", r"vfmadd\d+pd.*ymm") >= 16 // 4


@pytest.mark.slow
def test_the_same_code_becomes_packed_arm_instructions(tmp_path):
    code = compiled("inspect_llvm", tmp_path, {"NUMBA_CPU_NAME": "generic"})
    code = re.sub(r"^target .*", "", code, flags=re.MULTILINE)
    assert "llvm.x86" not in code
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    arm = llvm.Target.from_triple("aarch64-linux-gnu").create_target_machine()
    assembly = arm.emit_assembly(llvm.parse_assembly(code))
    assert longest_block(assembly, r"fcmgt.*2d", r"fmla.*2d") >= 16 // 2
