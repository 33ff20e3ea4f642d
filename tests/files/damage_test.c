/* Every format, cut short or with a header that lies. */
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "formats.h"

TEST_ONCE(a_file_that_is_cut_short_is_named_or_read_whole) {
    fresh_samples(context);
    for (const file_format *f = formats; f->parser; f++) {
        struct stat about;
        unsigned long whole, found;
        int refused = 0;
        OK(f->read(context, in_folder("%s", f->sample), &whole));
        assert_int_equal(stat(in_folder("%s", f->sample), &about), 0);
        copy_start(in_folder("%s", f->sample), in_folder("part"), about.st_size);
        for (long size = about.st_size - 1; size >= 0;
             size -= 1 + random_int(0, (int)fmin((double)size, (double)(about.st_size - size)) / 8)) {
            assert_int_equal(truncate(in_folder("part"), size), 0);
            const rn_status status = f->read(context, in_folder("part"), &found);
            if (status == RN_OK ? f->knows_its_end && found != whole : !strstr(rn_message(context), "/part"))
                fail_msg("%ld bytes of %s: status %d, %s", size, f->sample, status, rn_message(context));
            refused += status != RN_OK;
        }
        if (f->knows_its_end) AT_LEAST(refused, 20);
    }
}

TEST_ONCE(a_file_with_wrong_bytes_is_named_or_read) {
    fresh_samples(context);
    for (const file_format *f = formats; f->parser; f++) {
        for (int i = 0; i < 40; i++) {
            copy_start(in_folder("%s", f->sample), in_folder("odd"), 0);
            FILE *file = fopen(in_folder("odd"), "r+b");
            assert_non_null(file);
            fseek(file, 0, SEEK_END);
            const int size = (int)ftell(file),
                      reach = size < 900 ? size : 900; /* headers lie at either end */
            for (int k = 0; k < 3; k++) {
                fseek(file, i % 2 ? random_int(0, reach - 1) : size - random_int(1, reach), SEEK_SET);
                putc(random_int(0, 255), file);
            }
            fclose(file);
            unsigned long digest;
            if (f->read(context, in_folder("odd"), &digest) != RN_OK && !strstr(rn_message(context), "/odd"))
                fail_msg("%s, trial %d: %s", f->sample, i, rn_message(context));
        }
    }
}
