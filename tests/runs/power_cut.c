/* Preloaded into bibpipe, this copies what each fsync makes durable into the folder $DISK_COPY:
 * a file's bytes, or a folder's entries. power_cut.rs rebuilds the site from those copies. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Inode numbers are used again, so the time of birth is part of a file's key. */
static int key_of(int folder, const char *name, char key[64]) {
    struct statx about;
    if (statx(folder, name, AT_EMPTY_PATH, STATX_INO | STATX_BTIME | STATX_TYPE, &about)) return -1;
    sprintf(key, "%c%llu-%lld.%u", S_ISDIR(about.stx_mode) ? 'd' : 'f', about.stx_ino,
            about.stx_btime.tv_sec, about.stx_btime.tv_nsec);
    return 0;
}

int fsync(int fd) {
    char key[64], own[64], aside[4096], kept[4096], bytes[65536];
    if (key_of(fd, "", key)) return -1;
    sprintf(own, "/proc/self/fd/%d", fd);
    snprintf(aside, sizeof aside, "%s/aside-%d", getenv("DISK_COPY"), gettid());
    snprintf(kept, sizeof kept, "%s/%s", getenv("DISK_COPY"), key);
    FILE *copy = fopen(aside, "w");
    if (!copy) return -1;
    if (key[0] == 'd') {
        DIR *folder = opendir(own);
        for (struct dirent *entry; (entry = readdir(folder));)
            if (entry->d_name[0] != '.' && !key_of(fd, entry->d_name, key))
                fprintf(copy, "%s %s\n", key, entry->d_name);
        closedir(folder);
    } else {
        /* Closing a second descriptor would drop SQLite's locks, so this one is used if it can be. */
        int from = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY ? open(own, O_RDONLY) : fd;
        ssize_t length;
        for (off_t at = 0; (length = pread(from, bytes, sizeof bytes, at)) > 0; at += length)
            fwrite(bytes, 1, length, copy);
        if (from != fd) close(from);
    }
    return fclose(copy) || rename(aside, kept);
}

int fdatasync(int fd) { return fsync(fd); }

/* Dies right after deleting a file whose path holds $DIE_AFTER_DELETING. */
int unlink(const char *path) {
    int result = unlinkat(AT_FDCWD, path, 0);
    const char *part = getenv("DIE_AFTER_DELETING");
    if (part && strstr(path, part)) raise(SIGKILL);
    return result;
}
