// The extension's two settings, from the environment or from hcd.ini beside the library.
#ifndef HCD_SETTINGS_H
#define HCD_SETTINGS_H

#include "os.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_TIMEOUT_MS = 60000, MAX_SETTINGS_FILE = 16384 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

static struct {
    endpoint bridge;
    char bridge_text[64];
    long timeout_ms, pick_timeout_ms;
    // Why the settings cannot be used, or "". A fault turns the extension off: the default
    // address may belong to another game server's node.
    char fault[256];
} settings;

// Returns the number from 1 to max that text spells, or 0. strtol would tie the library to the glibc that built it.
static long parse_count(const char *text, long max) {
    if (text[strspn(text, "0123456789")] != '\0') return 0;
    long n = 0;
    for (; *text && n <= max; text++) n = n * 10 + (*text - '0');
    return n <= max ? n : 0;
}

// Takes no names but localhost, since looking one up can block, and nothing beyond loopback,
// since the game runs what comes back.
static bool set_bridge(const char *text) {
    char host[sizeof settings.bridge_text];
    if (strlen(text) >= sizeof host) return false;
    char *colon = strrchr(strcpy(host, text), ':');
    uint16_t port = colon ? (uint16_t)parse_count(colon + 1, 65535) : 0;
    if (port == 0) return false;
    *colon = '\0';

    endpoint e;
    memset(&e, 0, sizeof e);
    if (strcmp(host, "[::1]") == 0) {
        e.v6.sin6_family = AF_INET6;
        e.v6.sin6_addr.s6_addr[15] = 1;
        e.v6.sin6_port = htons(port);
    } else {
        const char *digits = strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
        if (inet_pton(AF_INET, digits, &e.v4.sin_addr) != 1 || ntohl(e.v4.sin_addr.s_addr) >> 24 != 127) return false;
        e.v4.sin_family = AF_INET;
        e.v4.sin_port = htons(port);
    }
    settings.bridge = e;
    strcpy(settings.bridge_text, text);
    return true;
}

// Keeps the first fault.
static void reject(const char *source, const char *text, const char *why) {
    if (!*settings.fault) snprintf(settings.fault, sizeof settings.fault, "%s: '%.64s' %s", source, text, why);
}

// Cuts spaces and quotes off both ends, in place.
static char *trim(char *text) {
    static const char padding[] = " \t\r\"'";
    text += strspn(text, padding);
    for (size_t n = strlen(text); n > 0 && strchr(padding, text[n - 1]); n--) text[n - 1] = '\0';
    return text;
}

static void set(const char *source, const char *key, const char *value) {
    if (strcasecmp(key, "bridge") == 0) {
        if (!set_bridge(value)) reject(source, value, "is not a loopback address and port, such as 127.0.0.1:7460");
    } else if (strcasecmp(key, "timeout_ms") == 0) {
        settings.timeout_ms = settings.pick_timeout_ms = parse_count(value, MAX_TIMEOUT_MS);
        if (!settings.timeout_ms) reject(source, value, "is not a whole number of milliseconds from 1 to 60000");
    } else {
        reject(source, key, "is not a setting; there are bridge and timeout_ms");
    }
}

static void set_from_environment(const char *variable, const char *key) {
    const char *raw = getenv(variable);
    char copy[256];
    snprintf(copy, sizeof copy, "%s", raw ? raw : "");
    const char *value = trim(copy); // cmd's set keeps quotes and trailing spaces.
    if (*value) set(variable, key, value);
}

// Rewrites n bytes in any of Notepad's encodings as an ASCII string, with ? for other characters.
static void to_ascii(unsigned char *text, size_t n) {
    bool little = n >= 2 && memcmp(text, "\xFF\xFE", 2) == 0;
    bool big = n >= 2 && memcmp(text, "\xFE\xFF", 2) == 0;
    size_t width = little || big ? 2 : 1;
    size_t from = width == 2 ? 2 : n >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    size_t to = 0;
    for (; from + width <= n; from += width) {
        unsigned c = width == 1 ? text[from] : text[from + big] | (unsigned)text[from + little] << 8;
        text[to++] = c > 0 && c < 128 ? (unsigned char)c : '?';
    }
    text[to] = '\0';
}

static void set_from_text(const char *source, char *text) {
    while (*text) {
        char *line = text;
        text += strcspn(text, "\r\n");
        if (*text) *text++ = '\0';
        line[strcspn(line, "#;")] = '\0';
        line = trim(line);
        char *equals = strchr(line, '=');
        if (equals) {
            *equals = '\0';
            set(source, trim(line), trim(equals + 1));
        } else if (*line && strcasecmp(line, "[hcd]") != 0) {
            reject(source, line, "is not a line such as bridge = 127.0.0.1:7460");
        }
    }
}

// Returns whether the file exists.
static bool set_from_file(const char *name) {
    static unsigned char text[MAX_SETTINGS_FILE + 1];
    errno = 0;
    FILE *file = open_beside_library(name);
    if (!file && errno == ENOENT) return false;
    size_t n = file ? fread(text, 1, sizeof text, file) : 0;
    if (!file || ferror(file)) {
        reject("beside the library", name, "cannot be read");
    } else if (n > MAX_SETTINGS_FILE) {
        reject("beside the library", name, "is over 16 KiB");
    } else {
        to_ascii(text, n);
        set_from_text(name, (char *)text);
    }
    if (file) fclose(file);
    return true;
}

static void load_settings(void) {
    set_bridge("127.0.0.1:7460");
    settings.timeout_ms = 5;
    // A busy host can keep the node from running for several time slices, and a pick that goes
    // unanswered may send work to a dead HC.
    settings.pick_timeout_ms = 50;
    // Notepad adds .txt to a new file's name, and Explorer hides it.
    if (!set_from_file("hcd.ini")) set_from_file("hcd.ini.txt");
    set_from_environment("HCD_BRIDGE", "bridge");
    set_from_environment("HCD_EXTENSION_TIMEOUT_MS", "timeout_ms");
}

#endif
