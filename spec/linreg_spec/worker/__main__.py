"""Run as `python path/to/worker`, in an environment where linreg-spec need not be installed."""

import gc
import importlib
import importlib.util
import sys
import types

if not importlib.util.find_spec("numpy"):
    sys.exit(f"{sys.executable} has no NumPy, which is all that it needs")

package = types.ModuleType("linreg_worker")
# Off the path, our modules cannot shadow the candidate's.
package.__path__ = [sys.path.pop(0)]
sys.modules[package.__name__] = package
gc.disable()
serve = importlib.import_module("linreg_worker.serve").serve
gc.freeze()
# Importing a library makes many objects and next to no garbage.
gc.set_threshold(20_000)
gc.enable()
serve()
