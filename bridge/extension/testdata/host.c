// Stands in for the game: loads the library named by its argument and calls it as the game does.
//
// Input, for each call:  "OUTPUT_SIZE REQUEST_LENGTH\n" and the request's bytes.
// Output, for each call: "NANOSECONDS REPLY\n".
//
// Four requests are for the host itself. "!frame N" computes for N microseconds, "!reload" unloads
// the library and loads it again a little later, "!crash" ends the host without any clean-up, and
// "!version" asks for the version as Arma 3 does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

typedef void(__stdcall *extension)(char *, int, const char *);

static HMODULE library;

static void unload(void) {
    FreeLibrary(library);
    Sleep(100);
}

static void crash(void) { TerminateProcess(GetCurrentProcess(), 0); }

static extension load(const char *path) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    return (extension)(void *)GetProcAddress(library = LoadLibraryA(path), sizeof(void *) == 4 ? "_RVExtension@12" : "RVExtension");
}

static void *find(const char *name) { return (void *)GetProcAddress(library, name); }

static double seconds(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}
#else
#include <dlfcn.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

typedef void (*extension)(char *, int, const char *);

static void *library;

static void unload(void) {
    dlclose(library);
    usleep(100000);
}

static void crash(void) { _exit(0); }

static extension load(const char *path) {
    signal(SIGPIPE, SIG_DFL);
    return (extension)dlsym(library = dlopen(path, RTLD_NOW), "RVExtension");
}

static void *find(const char *name) { return dlsym(library, name); }

static double seconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}
#endif

static void require(int ok, const char *fault) {
    if (ok) return;
    fprintf(stderr, "host: %s\n", fault);
    exit(1);
}

int main(int argc, char **argv) {
    enum { FENCE = 64, FILLER = 'Z' };
    require(argc == 2, "usage: host LIBRARY");
    extension call = load(argv[1]);
    require(call != NULL, "cannot load the library or find its entry point");

    char header[64];
    int size, length;
    while (fgets(header, sizeof header, stdin) && sscanf(header, "%d %d", &size, &length) == 2) {
        char *request = calloc(length + 1, 1), *output = malloc(size + FENCE);
        require(request && output, "out of memory");
        require(fread(request, 1, length, stdin) == (size_t)length, "short request");
        memset(output, FILLER, size + FENCE);

        double start = seconds();
        if (request[0] != '!') {
            call(output, size, request);
        } else {
            output[0] = '\0';
            int micros = 0;
            sscanf(request, "!frame %d", &micros);
            while (seconds() < start + micros / 1e6) continue;
            if (strcmp(request, "!version") == 0) ((void (*)(char *, int))find("RVExtensionVersion"))(output, size);
            if (strcmp(request, "!crash") == 0) crash();
            if (strcmp(request, "!reload") == 0) {
                unload();
                call = load(argv[1]);
            }
        }
        double took = seconds() - start;

        for (int i = size; i < size + FENCE; i++) require(output[i] == FILLER, "wrote past outputSize");
        require(size == 0 || memchr(output, '\0', size), "the output has no end");
        printf("%.0f %s\n", took * 1e9, size ? output : "");
        fflush(stdout);
        free(request);
        free(output);
    }
    return 0;
}
