/* Finds or starts Python, and has the package fill in the bridge.
 *
 * The module does not link libpython, and looks up its few functions by name. So a run without
 * Python never maps it, and inside a host that is or embeds Python we use that one, whatever its
 * version, where linking would bring a second. Our own is opened RTLD_GLOBAL: plugins are local,
 * but extension modules such as NumPy's expect Python's symbols to be there for all.
 *
 * All engines share the interpreter. It is never shut down, since NumPy cannot start twice. */
#include <Python.h>

#include "interpreter.h"

#include <dlfcn.h>
#include <pthread.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static struct {
    pthread_once_t once;
    void *library;
    bridge table;
    char problem[1024];
} python = {.once = PTHREAD_ONCE_INIT};

#define PY(function) ((__typeof__(&(function)))dlsym(python.library, #function))

/* A package that the host has imported already is the one that plugins will see. The code has
 * globals of its own, to leave none in the host's __main__. */
#define CONNECT_CODE                                                                               \
    "exec('''\n"                                                                                   \
    "import ctypes, os, sys\n"                                                                     \
    "home = os.path.join(os.path.dirname(os.fsdecode(ctypes.string_at(module))), 'python')\n"      \
    "sys.path.insert(0, home)\n"                                                                   \
    "try:\n"                                                                                       \
    "    import mane._bridge\n"                                                                    \
    "    mane._bridge.connect(table, ours)\n"                                                      \
    "except Exception as error:\n"                                                                 \
    "    advice = f'Python cannot import mane from {home}, or NumPy (python3-numpy): {error}'\n"   \
    "    text = os.fsencode(advice)[:room - 1] + bytes(1)\n"                                       \
    "    ctypes.memmove(problem, text, len(text))\n"                                               \
    "finally:\n"                                                                                   \
    "    sys.path.remove(home)\n"                                                                  \
    "''', dict(module=%p, table=%p, ours=%d, problem=%p, room=%zu))"

static bool give_up(const char *what, const char *detail) {
    (void)snprintf(python.problem, sizeof python.problem, "%s: %s", what, detail);
    return false;
}

static bool find_library(void) {
    python.library = RTLD_DEFAULT;
    if (PY(Py_IsInitialized)) {
        return true;
    }
    python.library = dlopen(PYTHON_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    return python.library || give_up("cannot load Python; install its shared library", dlerror());
}

/* The host keeps its locale, signals and streams. */
static PyStatus initialize(void) {
    PyPreConfig early;
    PY(PyPreConfig_InitPythonConfig)(&early);
    early.configure_locale = 0;
    early.utf8_mode = 1;
#ifdef __SANITIZE_ADDRESS__
    early.allocator = PYMEM_ALLOCATOR_MALLOC; /* the leak checker cannot see into Python's arenas */
#endif
    PyStatus status = PY(Py_PreInitialize)(&early);
    if (PY(PyStatus_Exception)(status)) {
        return status;
    }
    PyConfig config;
    PY(PyConfig_InitPythonConfig)(&config);
    config.install_signal_handlers = 0;
    config.configure_c_stdio = 0;
    config.buffered_stdio = 0; /* nothing flushes them at the end */
    config.write_bytecode = 0;
    config.use_hash_seed = 1; /* a set of strings has the same order in every run */
    config.hash_seed = 0;
    status = PY(PyConfig_SetBytesString)(&config, &config.program_name, PYTHON_PROGRAM);
    if (!PY(PyStatus_Exception)(status)) {
        status = PY(Py_InitializeFromConfig)(&config);
    }
    PY(PyConfig_Clear)(&config);
    return status;
}

static bool start(void) {
    /* The layout of a configuration changes with each minor version. */
    const unsigned long *version = PY(Py_Version);
    if (!version || *version >> 16 != PY_VERSION_HEX >> 16) {
        return give_up("this program links another Python than " PY_VERSION,
                       "it must start that one before Mane can use it");
    }
    PyStatus status = initialize();
    if (PY(PyStatus_Exception)(status)) {
        return give_up("Python does not start; check PYTHONHOME",
                       status.err_msg ? status.err_msg : "it gave no reason");
    }
    (void)PY(PyEval_SaveThread)();
    return true;
}

static void fail(mane_call *call, const char *message) {
    mane_fail(call, "%s", message);
}

static void report(mane_call *call, mane_level level, const char *message) {
    mane_report(call, level, "%s", message);
}

static void connect_package(bool ours) {
    Dl_info module = {0};
    (void)dladdr(&python, &module);
    char code[sizeof CONNECT_CODE + 128];
    (void)snprintf(code, sizeof code, CONNECT_CODE, (const void *)module.dli_fname,
                   (void *)&python.table, ours, (void *)python.problem, sizeof python.problem);
    python.table = (bridge){.fail = fail, .report = report};
    PyGILState_STATE lock = PY(PyGILState_Ensure)();
    if (PY(PyRun_SimpleStringFlags)(code, NULL) != 0) {
        give_up("Python cannot import ctypes", "install its whole standard library");
    }
    PY(PyGILState_Release)(lock);
}

static void open_once(void) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable(); /* Python and NumPy lose some memory as they start */
#endif
    if (find_library()) {
        bool ours = !python_is_running();
        if (!ours || start()) {
            connect_package(ours);
        }
    }
#ifdef __SANITIZE_ADDRESS__
    __lsan_enable();
#endif
}

const bridge *open_bridge(const char **why_not) {
    (void)pthread_once(&python.once, open_once);
    *why_not = python.problem;
    return python.problem[0] ? NULL : &python.table;
}

bool python_is_running(void) {
    return PY(Py_IsInitialized)();
}
