//go:build entrain_bind

// This file keeps Go and the host's garbage collector from breaking each other's signals.
//
// A goroutine's stack is too small for a signal handler, so when it loads, Go moves every handler of
// the process to the alternate stack. But a collector stops threads with a handler that needs the
// thread's own stack: .NET's overflows the alternate one, and Boehm's, in Unity, scans from it.
// So such a signal is "held": its handler stays as it is, and it is blocked wherever Go code runs.
//
//	Go's start       The linker sends Go's calls of sigaction here, so the handler never changes.
//	Go's threads     They take their mask from the first, which starts with the held signals blocked.
//	A host's thread  entrain_call blocks them until it returns. A collection may wait that long.
//
// Go unblocks .NET's signal once on every thread. On a host's thread, attach covers that moment.
// On Go's threads it does no harm, since .NET sends the signal only to threads of its own.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "_cgo_export.h"

#define HIDDEN __attribute__((visibility("hidden")))

// glibc's SIGRTMIN: .NET's signal, and the only one of the collectors' that Go unblocks.
enum { dotnet_signal = 34 };

// These are written only while the library loads.
static sigset_t held;
static bool holding;

int __real_sigaction(int, const struct sigaction *, struct sigaction *);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// is_dotnet reports whether a handler is CoreCLR's, in its library or in a single-file program.
static bool is_dotnet(const struct sigaction *action) {
	Dl_info info;
	return dlsym(RTLD_DEFAULT, "DotNetRuntimeInfo") != NULL ||
		(dladdr((void *)action->sa_handler, &info) && info.dli_fname && strstr(info.dli_fname, "libcoreclr"));
}

// may_stop_threads reports whether a collector may use a signal, and it can be kept from Go's threads.
static bool may_stop_threads(int sig, const struct sigaction *action) {
	if (sig == dotnet_signal) {
		return is_dotnet(action); // another host may send it to the whole process
	}
	return sig > dotnet_signal || sig == SIGPWR || sig == SIGXCPU || sig == SIGUSR1 || sig == SIGUSR2;
}

HIDDEN int __wrap_sigaction(int sig, const struct sigaction *next, struct sigaction *previous) {
	struct sigaction host, changed;
	if (!next || !(next->sa_flags & SA_ONSTACK) || __real_sigaction(sig, NULL, &host) != 0 ||
		host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN) {
		return __real_sigaction(sig, next, previous);
	}
	bool moves = !(host.sa_flags & SA_ONSTACK);
	if (moves && next->sa_handler == host.sa_handler && may_stop_threads(sig, &host)) {
		sigaddset(&held, sig);
		holding = true;
		next = NULL;
	} else if (moves && sig == SIGFPE) {
		// .NET throws DivideByZeroException from this handler. Go tests its divisors, and needs none.
		next = NULL;
	} else if (sig == SIGSEGV) {
		// Go passes the host's faults on. .NET throws NullReferenceException without returning, so the
		// thread keeps this handler's mask. Go's has every signal: narrow it to the host's and Go's own.
		changed = *next;
		changed.sa_mask = host.sa_mask;
		sigaddset(&changed.sa_mask, SIGURG);
		sigaddset(&changed.sa_mask, SIGPIPE);
		next = &changed;
	}
	return __real_sigaction(sig, next, previous);
}

HIDDEN int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*run)(void *), void *arg) {
	sigset_t before;
	pthread_sigmask(SIG_BLOCK, &held, &before);
	int err = __real_pthread_create(thread, attr, run, arg);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

// While postponing, .NET's signal only notes the threads that it reaches.
enum { max_postponed = 256 };
static atomic_bool postponing;
static atomic_int postponed[max_postponed];

static void resend(void) {
	for (int i = 0; i < max_postponed; i++) {
		int thread = atomic_exchange(&postponed[i], 0);
		if (thread != 0) {
			syscall(SYS_tgkill, getpid(), thread, dotnet_signal);
		}
	}
}

static void postpone(int sig) {
	int saved = errno, thread = (int)syscall(SYS_gettid);
	bool noted = false;
	for (int i = 0; i < max_postponed && !noted; i++) {
		noted = atomic_compare_exchange_strong(&postponed[i], &(int){0}, thread);
	}
	if (!noted) {
		raise(sig); // it comes back at once, until there is room
	} else if (!atomic_load(&postponing)) {
		resend(); // attach has finished meanwhile
	}
	errno = saved;
}

// attach makes a thread's first call of Go, in which blocking .NET's signal has no effect.
// For that long, the signal has a handler that is safe on any thread.
static void attach(void) {
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct sigaction host, safe = {.sa_handler = postpone, .sa_flags = SA_ONSTACK | SA_RESTART};
	pthread_mutex_lock(&lock);
	atomic_store(&postponing, true);
	__real_sigaction(dotnet_signal, &safe, &host);
	entrainAttach();
	pthread_sigmask(SIG_BLOCK, &held, NULL);
	__real_sigaction(dotnet_signal, &host, NULL);
	atomic_store(&postponing, false);
	resend();
	pthread_mutex_unlock(&lock);
}

int32_t entrain_call(int32_t call, int32_t handle, const void *in, int32_t in_size, void *out, int32_t out_size) {
	static __thread bool attached;
	if (!holding) {
		return entrainServe(call, handle, (void *)in, in_size, out, out_size);
	}
	// A thread's first use of its variable may call malloc, whose lock a stopped thread may have.
	bool first = !attached;
	attached = true;
	sigset_t before;
	pthread_sigmask(SIG_BLOCK, &held, &before);
	if (first && sigismember(&held, dotnet_signal)) {
		attach();
	}
	int32_t result = entrainServe(call, handle, (void *)in, in_size, out, out_size);
	// Go unblocks the signals of its panics and preemption only once, so they must stay unblocked.
	sigdelset(&before, SIGSEGV);
	sigdelset(&before, SIGBUS);
	sigdelset(&before, SIGURG);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}
