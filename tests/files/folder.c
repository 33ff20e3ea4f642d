#include "folder.h"

#include <dirent.h>
#include <ftw.h>
#include <libraw.h>
#include <unistd.h>

#include "formats.h"

enum { PATHS = 64, PATH_SIZE = 512 };

static char folder[PATH_SIZE / 2];

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

void fresh_folder(void) {
    if (*folder)
        remove_folder();
    else
        atexit(remove_folder);
    snprintf(folder, sizeof folder, "%s/rensha-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(folder));
}

void fresh_samples(rn_context *context) {
    fresh_folder();
    OK(write_samples(context, folder));
}

static char *next_path(void) {
    static char paths[PATHS][PATH_SIZE];
    static int used;
    return paths[used++ % PATHS];
}

const char *in_folder(const char *format, ...) {
    char *path = next_path();
    const int length = snprintf(path, PATH_SIZE, "%s/", folder);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path + length, (size_t)(PATH_SIZE - length), format, arguments);
    va_end(arguments);
    return path;
}

int files_in_folder(void) {
    DIR *listing = opendir(folder);
    int count = -2;
    while (listing && readdir(listing)) count++;
    if (listing) closedir(listing);
    return count;
}

const char *real_data(const char *name) {
    char *path = next_path();
    snprintf(path, PATH_SIZE, "%s/%s", getenv("RENSHA_DATA") ? getenv("RENSHA_DATA") : "../shared/data",
             name);
    if (access(path, R_OK) != 0) skip();
    return path;
}

void copy_start(const char *from, const char *to, long bytes) {
    FILE *in = fopen(from, "rb"), *out = fopen(to, "wb");
    assert_true(in && out);
    fseek(in, 0, SEEK_END);
    if (bytes <= 0) bytes += ftell(in);
    fseek(in, 0, SEEK_SET);
    for (int byte; bytes-- > 0 && (byte = getc(in)) != EOF;) putc(byte, out);
    fclose(in);
    fclose(out);
}

rn_array read_linear_dng(const char *path) {
    libraw_data_t *raw = libraw_init(0);
    assert_int_equal(libraw_open_file(raw, path), 0);
    assert_int_equal(libraw_unpack(raw), 0);
    assert_int_equal(raw->color.black + raw->color.cblack[0], 0);
    assert_int_equal(raw->color.maximum, 65535);
    assert_non_null(raw->rawdata.color4_image);
    const rn_array image = host_array(RN_U16, raw->sizes.width, raw->sizes.height, 3);
    EACH_ELEMENT(x, y, c, &image)
        set(&image, x, y, c, raw->rawdata.color4_image[y * raw->sizes.raw_width + x][c]);
    libraw_close(raw);
    return image;
}

rn_array read_picture(rn_context *context, const char *name) {
    rn_array read;
    OK(rn_read_raw(context, in_folder("%s", name), NULL, &read));
    const rn_array pixels = to_host(&read);
    rn_array_destroy(context, &read);
    return pixels;
}
