// The one connection to the node. Its socket never blocks, and a request is sent once or not at
// all, since a pick reserves units. The caller of any function here holds node.lock.
#ifndef HCD_NODE_H
#define HCD_NODE_H

#include "os.h"
#include "queue.h"
#include "settings.h"

enum { MAX_LINE = 64 * 1024 }; // Without its newline.

// How long an unanswered connection is kept. Closing at the first late reply would tell an HC's
// node that the HC had died.
static const micros PATIENCE = 5 * 1000000;

// The deadline of a step that must not wait.
static const micros NO_WAIT = 0;

typedef enum { CLOSED, CONNECTING, OPEN } connection_state;

typedef enum {
    ANSWERING,
    LATE, // A call has waited in vain. Until a reply comes, only posts are sent.
    AWAY, // The connection failed. Nothing but a ping is sent until a reply comes.
} node_health;

static struct {
    lock_t lock;
    _Atomic node_health health; // A post reads this without the lock.
    connection_state state;
    socket_t socket;
    size_t owed;  // Lines that were sent and have had no reply.
    bool midway;  // A line has been sent in part.
    micros since; // When the present wait for a connection or a reply began.
} node = {.lock = LOCK_INITIALIZER};

// The newest reply, without its newline.
static struct {
    char text[MAX_LINE];
    size_t length;
    bool overflowed; // It is too long, and text is of no use.
    bool unfinished;
} reply;

static void hang_up(void) {
    if (node.state != CLOSED) close_socket(node.socket);
    node.state = CLOSED;
    node.owed = 0;
    node.midway = false;
    reply.unfinished = false;
}

// What is queued is dropped: a node that came back would take old reports for new ones.
static void mark_away(void) {
    node.health = AWAY;
    dequeue(queued());
}

static bool broken(void) {
    hang_up();
    mark_away();
    return false;
}

// Looks at least once, so a game that lost the processor past the deadline still gets its reply.
static bool wait_for(readiness want, micros deadline) {
    for (;;) {
        micros left = deadline - now();
        if (poll_socket(node.socket, want, left > 0 ? left : 0)) return true;
        if (left <= 0) return false;
    }
}

static bool dial(void) {
    int family = settings.bridge.any.sa_family;
    node.socket = open_socket(family);
    if (node.socket == NO_SOCKET) return false;
    node.state = CONNECTING;
    node.since = now();

    const int on = 1, room = 2 * MAX_LINE; // Room for the longest request in one send.
    setsockopt(node.socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
    setsockopt(node.socket, SOL_SOCKET, SO_SNDBUF, (const char *)&room, sizeof room);
    socklen_t size = family == AF_INET ? sizeof settings.bridge.v4 : sizeof settings.bridge.v6;
    return connect(node.socket, &settings.bridge.any, size) == 0 || would_block();
}

// With no listener, the system may by chance give our end the very address that we dial. TCP
// then joins the socket to itself, and it would echo requests and hold the node's port.
static bool connected_to_itself(void) {
    endpoint ours;
    socklen_t size = sizeof ours;
    return getsockname(node.socket, &ours.any, &size) == 0 && memcmp(&ours, &settings.bridge, size) == 0;
}

// Returns whether the connection is open. One that is still pending stays so for a later try.
static bool connect_by(micros deadline) {
    // An idle connection has nothing to read unless the node closed it, as a restart does. The
    // time to find out is now: after sending, nobody knows whether the request was acted on.
    if (node.state == OPEN && node.owed == 0 && !node.midway && wait_for(READABLE, NO_WAIT)) hang_up();
    if (node.state == OPEN) return true;
    if (node.state == CLOSED && !dial()) return broken();
    if (!wait_for(WRITABLE, deadline)) return false;

    int error = 0;
    socklen_t size = sizeof error;
    if (getsockopt(node.socket, SOL_SOCKET, SO_ERROR, (char *)&error, &size) != 0) return broken();
    if (error != 0 || connected_to_itself()) return broken();
    node.state = OPEN;
    return true;
}

// Returns how many of the bytes the socket took.
static size_t send_some(const char *bytes, size_t length) {
    int n = (int)send(node.socket, bytes, (int)length, SEND_FLAGS);
    if (n < 0 && !would_block()) broken();
    if (n <= 0) return 0;
    if (node.owed == 0) node.since = now();
    for (int i = 0; i < n; i++) node.owed += bytes[i] == '\n';
    node.midway = bytes[n - 1] != '\n';
    return (size_t)n;
}

static void send_queued(void) {
    size_t length;
    const char *bytes = oldest(&length);
    if (length > 0 && node.health != AWAY) dequeue(send_some(bytes, length));
}

// Takes in one byte from the node, and returns whether it belongs to a reply.
static bool take(char c) {
    if (!reply.unfinished) {
        // The game compiles a reply, so another program on the node's port gets no hearing.
        if (node.owed == 0 || c != '[') return false;
        reply.length = 0;
        reply.overflowed = false;
    }
    reply.unfinished = c != '\n';
    if (c == '\n') {
        node.owed--;
    } else if (reply.length < sizeof reply.text) {
        reply.text[reply.length++] = c;
    } else {
        reply.overflowed = true;
    }
    return true;
}

static void receive_some(void) {
    static char bytes[MAX_LINE];
    int n = (int)recv(node.socket, bytes, sizeof bytes, 0);
    size_t owed = node.owed;
    bool sound = n > 0 || (n < 0 && would_block());
    for (int i = 0; sound && i < n; i++) sound = take(bytes[i]);
    if (!sound) {
        broken();
    } else if (node.owed < owed) {
        node.since = now();
        node.health = ANSWERING;
    }
}

static bool busy(void) { return node.owed > 0 || queued() > 0; }

// Sends what is queued and reads the replies. Returns whether the last of them has come.
static bool exchange_by(micros deadline) {
    for (bool last_look = false; node.state == OPEN && busy() && !last_look;) {
        last_look = now() >= deadline;
        send_queued();
        if (node.state == OPEN && wait_for(queued() > 0 ? READABLE | WRITABLE : READABLE, deadline)) receive_some();
    }
    return node.state == OPEN && !busy();
}

// Does all that can be done without waiting. The proof that a failing node answers again is a
// late reply, or the reply to a ping. Connecting proves nothing, since the kernel accepts for a
// frozen process.
static void tend(void) {
    static const char ping[] = "[\"ping\"]\n";
    if (node.health == AWAY) mark_away(); // A post may have slipped in as the node went.
    if (connect_by(NO_WAIT)) {
        if (node.health != ANSWERING && !busy()) send_some(ping, sizeof ping - 1);
        exchange_by(NO_WAIT);
    }
    if ((node.state == CONNECTING || node.owed > 0) && now() - node.since > PATIENCE) broken();
}

// Sends a request behind whatever is queued. On success, reply holds its reply.
static bool ask(const char *request, size_t length, micros began, micros limit) {
    micros deadline = began + limit;
    if (node.health != ANSWERING) tend();
    // The call that gave up may have had a shorter limit than this one.
    if (node.health == LATE) exchange_by(node.since + limit < deadline ? node.since + limit : deadline);
    if (node.health != ANSWERING) return false;
    if (!connect_by(deadline)) {
        mark_away();
        return false;
    }
    if (enqueue(request, length, 0) && exchange_by(deadline)) return true;
    if (node.health == ANSWERING) node.health = LATE;
    return false;
}

#endif
