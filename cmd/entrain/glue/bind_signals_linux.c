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
// Go unblocks .NET's signal once on every thread. A host's thread blocks it again before it runs
// a goroutine. On Go's threads it does no harm, since .NET sends the signal only to threads of its own.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

#include "_cgo_export.h"

#define HIDDEN __attribute__((visibility("hidden")))

// glibc's SIGRTMIN: .NET's signal, and the only one of the collectors' that Go unblocks.
enum { dotnet_signal = 34 };

// These are written only while the library loads.
static sigset_t held;
static bool holding;

int __real_sigaction(int, const struct sigaction *, struct sigaction *);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __real_pthread_setspecific(pthread_key_t, const void *);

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
		// thread keeps this handler's mask, and a later fault whose signal is in it would be fatal.
		// The other signals must stay in it: .NET leaves the alternate stack while it still needs what is there.
		changed = *next;
		sigdelset(&changed.sa_mask, SIGBUS);
		sigdelset(&changed.sa_mask, SIGFPE);
		sigdelset(&changed.sa_mask, SIGILL);
		sigdelset(&changed.sa_mask, SIGTRAP);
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

// Go calls this at the end of setting up a host's thread, while still on that thread's own stack.
HIDDEN int __wrap_pthread_setspecific(pthread_key_t key, const void *value) {
	pthread_sigmask(SIG_BLOCK, &held, NULL);
	return __real_pthread_setspecific(key, value);
}

int32_t entrain_call(int32_t call, int32_t handle, const void *in, int32_t in_size, void *out, int32_t out_size) {
	if (!holding) {
		return entrainServe(call, handle, (void *)in, in_size, out, out_size);
	}
	sigset_t before;
	pthread_sigmask(SIG_BLOCK, &held, &before);
	int32_t result = entrainServe(call, handle, (void *)in, in_size, out, out_size);
	// Go unblocks the signals of its panics and preemption only once, so they must stay unblocked.
	sigdelset(&before, SIGSEGV);
	sigdelset(&before, SIGBUS);
	sigdelset(&before, SIGURG);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}
