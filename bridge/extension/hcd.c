//go:build ignore

// The library that the game loads for `"hcd" callExtension line`. It passes the line to the node
// on this host and returns the node's reply, or "" on any failure.
//
// It runs inside the game's frame, on the game's one script thread. So it uses fixed buffers, and
// waits for the node only while the node is known to answer. A posted line is only queued; the
// sender, a thread that the first post starts, takes it from there.
//
// The first line keeps the Go tool from taking this file for cgo.

#include "node.h"

// The same number is in version.go and in the scripts.
#define VERSION "2"
__attribute__((used)) static const char VERSION_MARK[] = "hcd extension " VERSION;

static const char POST_PREFIX[] = "post ";

// The sender looks into the queue by the clock. Waking it would let it, and then the node, take
// the processor from the game in the middle of a post.
enum { BUSY_REST_MS = 2, IDLE_REST_MS = 10, AWAY_REST_MS = 50 };

// Returns how many milliseconds may pass until the next round.
static int send_round(void) {
    lock(&node.lock);
    tend();
    int rest = node.health == AWAY ? AWAY_REST_MS : queued() > 0 ? BUSY_REST_MS : IDLE_REST_MS;
    unlock(&node.lock);
    return rest;
}

// The sender ends only with the game, so nothing has to wait for it under Windows' loader lock.
static THREAD_BODY sender(void *unused) {
    for (;;) sleep_ms(send_round());
    return (thread_result)(uintptr_t)unused;
}

static bool sending; // The sender has been started.

static bool post(const char *request, size_t length) {
    if (!sending) {
        send_round(); // So that the first post, too, can tell of an absent node.
        sending = pin_library() && start_thread(sender);
    }
    // Posts leave room for one call that waits.
    return sending && node.health != AWAY && enqueue(request, length, MAX_LINE + 1);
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
        snprintf(text, sizeof text, "bridge %s, timeout %ld ms, version " VERSION, settings.bridge_text, settings.timeout_ms);
    }
    put(output, room, text, strlen(text));
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

// A game that posts waits for a roster only when a pick depends on it.
static bool serves_a_pick(const char *request) {
    return starts_with(request, "[\"pick\",") || starts_with(request, "[\"peek\",") ||
           (sending && starts_with(request, "[\"roster\","));
}

static void call(char *output, int room, const char *request, size_t length) {
    micros began = now();
    // Giving up a little early leaves time to return within the limit.
    micros limit = (micros)(serves_a_pick(request) ? settings.pick_timeout_ms : settings.timeout_ms) * 950;
    lock(&node.lock);
    if (ask(request, length, began, limit) && !reply.overflowed) put(output, room, reply.text, reply.length);
    unlock(&node.lock);
}

// Arma 3 writes this to its log. hcd finds the same words in the file.
ENTRY_POINT RVExtensionVersion(char *output, int outputSize) {
    if (output && outputSize > 0) snprintf(output, (size_t)outputSize, "%s", VERSION_MARK);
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

    bool posted = starts_with(function, POST_PREFIX);
    const char *request = posted ? function + strlen(POST_PREFIX) : function;
    size_t length = strlen(request);
    // A newline would make two requests, and every later reply would answer the wrong one.
    if (*settings.fault || length == 0 || length > MAX_LINE || memchr(request, '\n', length)) return;
    if (!posted) {
        call(output, outputSize, request, length);
    } else if (request[0] == '[' && post(request, length)) { // The node hangs up on what is no array.
        put(output, outputSize, "ok", strlen("ok"));
    }
}
