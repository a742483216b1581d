//go:build ignore

// The library that the game loads for `"hcd" callExtension line`. It passes the line to the node
// on this host and returns the node's reply, or "" on any failure.
//
// It runs inside the game's frame, on the game's one script thread. So it starts no thread, uses
// fixed buffers and sockets that never block, and waits for the node only while the node is
// known to answer. A request is sent once or not at all, since a pick reserves units.
//
// The first line keeps the Go tool from taking this file for cgo.

#include "os.h"
#include "settings.h"

enum { MAX_LINE = 64 * 1024 }; // Without its newline.

// How long an unanswered connection is kept. Closing at the first late reply would tell an HC's
// node that the HC had died.
static const micros PATIENCE = 5 * 1000000;

// The deadline of a step that must not wait.
static const micros NO_WAIT = 0;

typedef enum { DONE, PENDING, BROKEN } progress;

static struct {
    enum {
        CLOSED,
        CONNECTING,
        IDLE,     // Every line sent has had its reply.
        AWAITING, // One line has not.
    } state;
    micros since; // When the state began.
    socket_t socket;
    bool failing; // A call failed, and the node has not answered since.
} node;

static struct {
    char text[MAX_LINE + 1];
    size_t length;
    bool overflowed; // Its start was thrown away.
} reply;

static void enter(int state) {
    node.state = state;
    node.since = now();
}

static void hang_up(void) {
    if (node.state != CLOSED) close_socket(node.socket);
    enter(CLOSED);
}

static progress broken(void) {
    hang_up();
    return BROKEN;
}

// Looks at least once, so a game that lost the processor past the deadline still gets its reply.
static bool wait_for(readiness want, micros deadline) {
    for (;;) {
        micros left = deadline - now();
        if (poll_socket(node.socket, want, left > 0 ? left : 0)) return true;
        if (left <= 0) return false;
    }
}

static void dial(void) {
    int family = settings.bridge.any.sa_family;
    node.socket = open_socket(family);
    if (node.socket == NO_SOCKET) return;
    enter(CONNECTING);

    const int on = 1, room = 2 * MAX_LINE; // Room for the longest request in one send.
    setsockopt(node.socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    setsockopt(node.socket, SOL_SOCKET, SO_SNDBUF, (const char *)&room, sizeof room);
    socklen_t size = family == AF_INET ? sizeof settings.bridge.v4 : sizeof settings.bridge.v6;
    if (connect(node.socket, &settings.bridge.any, size) != 0 && !would_block()) hang_up();
}

// With no listener, the system may by chance give our end the very address that we dial. TCP
// then joins the socket to itself, and it would echo requests and hold the node's port.
static bool connected_to_itself(void) {
    endpoint ours;
    socklen_t size = sizeof ours;
    return getsockname(node.socket, &ours.any, &size) == 0 && memcmp(&ours, &settings.bridge, size) == 0;
}

// Starts or continues a connection. One that is still pending stays so for a later call.
static progress connect_by(micros deadline) {
    if (node.state == CLOSED) dial();
    if (node.state == CLOSED) return BROKEN;
    if (!wait_for(WRITABLE, deadline)) return PENDING;

    int error = 0;
    socklen_t size = sizeof error;
    if (getsockopt(node.socket, SOL_SOCKET, SO_ERROR, (char *)&error, &size) != 0) return broken();
    if (error != 0 || connected_to_itself()) return broken();
    enter(IDLE);
    return DONE;
}

// Half a line cannot be taken back, so a send that does not finish costs the connection.
static progress send_by(const char *request, size_t length, micros deadline) {
    static char line[MAX_LINE + 1];
    memcpy(line, request, length);
    line[length++] = '\n';
    for (size_t sent = 0; sent < length;) {
        int n = (int)send(node.socket, line + sent, (int)(length - sent), SEND_FLAGS);
        if (n > 0) {
            sent += (size_t)n;
        } else if (!would_block() || now() >= deadline || !wait_for(WRITABLE, deadline)) {
            return broken();
        }
    }
    reply.length = 0;
    reply.overflowed = false;
    enter(AWAITING);
    return DONE;
}

// Reads on in the awaited reply. Once DONE, reply holds it without its newline.
static progress receive_by(micros deadline) {
    while (wait_for(READABLE, deadline)) {
        if (reply.length == sizeof reply.text) {
            reply.length = 0;
            reply.overflowed = true;
        }
        char *fresh = reply.text + reply.length;
        int n = (int)recv(node.socket, fresh, (int)(sizeof reply.text - reply.length), 0);
        if (n == 0 || (n < 0 && !would_block())) return broken();
        if (n > 0) {
            // The game compiles a reply, so another program on the node's port gets no hearing.
            if (!reply.overflowed && reply.text[0] != '[') return broken();
            reply.length += (size_t)n;
            const char *newline = memchr(fresh, '\n', (size_t)n);
            if (newline) {
                if (newline != fresh + n - 1) return broken(); // More than one line: out of step.
                reply.length--;
                enter(IDLE);
                return DONE;
            }
        }
        if (now() >= deadline) break;
    }
    return PENDING;
}

// Finds out, without ever waiting, whether a failing node answers again. The proof is the late
// reply, which is thrown away, or the reply to a ping on a new connection. Connecting proves
// nothing, since the kernel accepts for a frozen process.
static bool answers_again(void) {
    static const char ping[] = "[\"ping\"]";
    if (node.state == AWAITING && receive_by(NO_WAIT) == DONE) return true;
    if (node.state == CONNECTING) connect_by(NO_WAIT);
    if (now() - node.since > PATIENCE) hang_up();
    if (node.state == CLOSED) connect_by(NO_WAIT);
    if (node.state == IDLE) send_by(ping, sizeof ping - 1, NO_WAIT);
    return false;
}

static bool exchange(const char *request, size_t length, micros deadline) {
    // An idle connection has nothing to read unless the node closed it, as a restart does. The
    // time to find out is now: after sending, nobody knows whether the request was acted on.
    if (node.state == IDLE && wait_for(READABLE, NO_WAIT)) hang_up();
    if (node.state != IDLE && connect_by(deadline) != DONE) return false;
    return send_by(request, length, deadline) == DONE && receive_by(deadline) == DONE;
}

static bool call(const char *request, size_t length) {
    // Giving up a little early leaves time to return within the limit.
    micros deadline = now() + (micros)settings.timeout_ms * 950;
    if (node.failing && !answers_again()) return false;
    node.failing = !exchange(request, length, deadline);
    return !node.failing;
}

static void start(void) {
    static bool started;
    if (started) return;
    started = true;
    load_settings();
    if (!*settings.fault && !start_sockets(settings.bridge.any.sa_family)) {
        strcpy(settings.fault, "Windows Sockets did not start");
    }
}

// Gives the game all of text or none of it.
static void put(char *output, int room, const char *text, size_t length) {
    if (length >= (size_t)room || memchr(text, '\0', length)) return;
    memcpy(output, text, length);
    output[length] = '\0';
}

// Every other failure is just "", so this is how an operator learns of a bad setting.
static void put_status(char *output, int room) {
    char text[sizeof settings.fault + 16];
    if (*settings.fault) {
        snprintf(text, sizeof text, "off: %s", settings.fault);
    } else {
        snprintf(text, sizeof text, "bridge %s, timeout %ld ms", settings.bridge_text, settings.timeout_ms);
    }
    put(output, room, text, strlen(text));
}

ENTRY_POINT RVExtension(char *output, int outputSize, const char *function) {
    if (!output || outputSize < 1) return;
    output[0] = '\0';
    if (!function) return;
    start();
    if (strcmp(function, "status") == 0) {
        put_status(output, outputSize);
        return;
    }

    // A newline would make two requests, and every later reply would answer the wrong one.
    size_t length = strlen(function);
    if (*settings.fault || length == 0 || length > MAX_LINE || memchr(function, '\n', length)) return;
    if (call(function, length) && !reply.overflowed) put(output, outputSize, reply.text, reply.length);
}
