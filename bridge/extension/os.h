// What differs between Windows and Linux: the clock, sockets, and finding the library's own folder.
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
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#endif

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int64_t micros;
typedef enum { READABLE, WRITABLE } readiness;

// Any address inside this library, for asking the loader which file it came from.
static const char landmark = 0;

#ifdef _WIN32

// hcd.def does the exporting. The game's stack is aligned to 4 bytes only.
#define ENTRY_POINT __attribute__((force_align_arg_pointer)) void __stdcall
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
    fd_set wanted = {1, {s}}, failed = {1, {s}}; // A refused connect shows only in the third set.
    return select(0, want == READABLE ? &wanted : NULL, want == WRITABLE ? &wanted : NULL, &failed, &limit) > 0;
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
    struct pollfd p = {.fd = s, .events = want == READABLE ? POLLIN : POLLOUT};
    return ppoll(&p, 1, &limit, NULL) > 0;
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
