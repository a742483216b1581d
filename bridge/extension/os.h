// What differs between Windows and Linux: the clock, sockets, threads, and finding the library's own folder.
#ifndef HCD_OS_H
#define HCD_OS_H

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#include <windows.h>
#include <wchar.h>
#else
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#endif

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int64_t micros;
typedef enum { READABLE = 1, WRITABLE = 2 } readiness; // Both together mean either.

// Any address inside this library, for asking the loader which file it came from.
static const char landmark = 0;

#ifdef _WIN32

#ifdef _WIN64
#define ENTRY_POINT __declspec(dllexport) void
#else
// hcd.def does the exporting. The game's stack is aligned to 4 bytes only.
#define ENTRY_POINT __attribute__((force_align_arg_pointer)) void __stdcall
#endif
#define SEND_FLAGS 0
#define NO_SOCKET INVALID_SOCKET
typedef SOCKET socket_t;

static micros now(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * 1000000 + ticks.QuadPart % rate.QuadPart * 1000000 / rate.QuadPart;
}

static void close_socket(socket_t s) { closesocket(s); }

static socket_t open_socket(int family) {
    socket_t s = socket(family, SOCK_STREAM, IPPROTO_TCP);
    if (s == NO_SOCKET) return s;
    u_long on = 1;
    if (ioctlsocket(s, FIONBIO, &on) != 0) {
        close_socket(s);
        return NO_SOCKET;
    }
    SetHandleInformation((HANDLE)s, HANDLE_FLAG_INHERIT, 0);
    return s;
}

// The first socket makes Windows load its network provider, which can take longer than a whole
// call may. Paying for that here lets the first call succeed.
static bool start_sockets(int family) {
    WSADATA data;
    if (WSAStartup(MAKEWORD(2, 2), &data) != 0) return false;
    socket_t s = open_socket(family);
    if (s != NO_SOCKET) close_socket(s);
    return true;
}

static bool would_block(void) { return WSAGetLastError() == WSAEWOULDBLOCK; }

// A sleep ends on a timer tick, up to 15.6 ms late, and yielding can cost a whole time slice.
// So the last two ticks of a wait are spent polling.
static bool poll_socket(socket_t s, readiness want, micros at_most) {
    const micros two_ticks = 32000;
    micros nap = at_most > two_ticks ? at_most - two_ticks : 0;
    struct timeval limit = {(long)(nap / 1000000), (long)(nap % 1000000)};
    // A refused connect shows only in the third set.
    fd_set readable = {1, {s}}, writable = {1, {s}}, failed = {1, {s}};
    return select(0, want & READABLE ? &readable : NULL, want & WRITABLE ? &writable : NULL, &failed, &limit) > 0;
}

#define LOCK_INITIALIZER SRWLOCK_INIT
#define THREAD_BODY __attribute__((force_align_arg_pointer)) DWORD WINAPI
typedef SRWLOCK lock_t;
typedef DWORD thread_result;

static void lock(lock_t *l) { AcquireSRWLockExclusive(l); }
static void unlock(lock_t *l) { ReleaseSRWLockExclusive(l); }
static void sleep_ms(int ms) { Sleep((DWORD)ms); }

// The thread goes before the game's own, which may be waiting for a lock that it holds.
static bool start_thread(LPTHREAD_START_ROUTINE body) {
    HANDLE thread = CreateThread(NULL, 256 * 1024, body, NULL, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) return false;
    SetThreadPriority(thread, THREAD_PRIORITY_HIGHEST);
    CloseHandle(thread);
    return true;
}

// Keeps the library in memory until the game exits, even if the game unloads it.
static bool pin_library(void) {
    HMODULE self;
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &landmark, &self);
}

static FILE *open_beside_library(const char *name) {
    static wchar_t path[32768];
    const DWORD room = sizeof path / sizeof *path - MAX_PATH;
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE self;
    if (!GetModuleHandleExA(how, &landmark, &self) || !GetModuleFileNameW(self, path, room)) return NULL;
    wchar_t *slash = wcsrchr(path, L'\\');
    if (!slash || !MultiByteToWideChar(CP_UTF8, 0, name, -1, slash + 1, MAX_PATH)) return NULL;
    return _wfopen(path, L"rb");
}

#else

#define ENTRY_POINT __attribute__((visibility("default"))) void
#define SEND_FLAGS MSG_NOSIGNAL // SIGPIPE would end the game.
#define NO_SOCKET (-1)
typedef int socket_t;

static micros now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (micros)t.tv_sec * 1000000 + t.tv_nsec / 1000;
}

static void close_socket(socket_t s) { close(s); }

static socket_t open_socket(int family) {
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP);
}

static bool start_sockets(int family) {
    (void)family;
    return true;
}

static bool would_block(void) { return errno == EAGAIN || errno == EINPROGRESS || errno == EINTR; }

static bool poll_socket(socket_t s, readiness want, micros at_most) {
    struct timespec limit = {at_most / 1000000, at_most % 1000000 * 1000};
    struct pollfd p = {.fd = s, .events = (want & READABLE ? POLLIN : 0) | (want & WRITABLE ? POLLOUT : 0)};
    return ppoll(&p, 1, &limit, NULL) > 0;
}

#define LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define THREAD_BODY void *
typedef pthread_mutex_t lock_t;
typedef void *thread_result;

static void lock(lock_t *l) { pthread_mutex_lock(l); }
static void unlock(lock_t *l) { pthread_mutex_unlock(l); }
static void sleep_ms(int ms) { poll(NULL, 0, ms); }

// The thread takes none of the game's signals.
static bool start_thread(void *(*body)(void *)) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, body, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started) pthread_detach(thread);
    return started;
}

// Keeps the library in memory until the game exits, even if the game unloads it.
static bool pin_library(void) {
    Dl_info self;
    return dladdr(&landmark, &self) && dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

static FILE *open_beside_library(const char *name) {
    Dl_info self;
    if (!dladdr(&landmark, &self)) return NULL;
    const char *slash = strrchr(self.dli_fname, '/');
    int folder = slash ? (int)(slash + 1 - self.dli_fname) : 0;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s%s", folder, self.dli_fname, name) >= (int)sizeof path) return NULL;
    return fopen(path, "rb");
}

#endif
#endif
