// The lines that wait to be sent, in the order of their calls.
//
// Only the game's thread adds to the queue, and only the holder of the connection's lock takes
// from it. So adding needs no lock, and never waits.
#ifndef HCD_QUEUE_H
#define HCD_QUEUE_H

#include "os.h"

#include <stdatomic.h>

enum { QUEUE_SIZE = 1 << 20 }; // A power of two, so that the counts may wrap.

static struct {
    char ring[QUEUE_SIZE];
    atomic_uint added, taken; // Bytes, since the start.
} queue;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static size_t queued(void) { return queue.added - queue.taken; }

// Adds text and a newline, if that leaves spare bytes free.
static bool enqueue(const char *text, size_t length, size_t spare) {
    if (queued() + length + 1 + spare > QUEUE_SIZE) return false;
    size_t at = queue.added % QUEUE_SIZE, first = smaller(length, QUEUE_SIZE - at);
    memcpy(queue.ring + at, text, first);
    memcpy(queue.ring, text + first, length - first);
    queue.ring[(at + length) % QUEUE_SIZE] = '\n';
    queue.added += (unsigned)length + 1;
    return true;
}

// Returns the oldest bytes, as many as lie in one piece.
static const char *oldest(size_t *length) {
    size_t at = queue.taken % QUEUE_SIZE;
    *length = smaller(queued(), QUEUE_SIZE - at);
    return queue.ring + at;
}

static void dequeue(size_t length) { queue.taken += (unsigned)length; }

#endif
