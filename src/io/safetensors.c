#include "io/safetensors.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "core/try.h"

enum { MOST_HEADER = 1 << 20, MOST_MEGABYTES = 200 };

static const char metadata[] = "__metadata__";

typedef struct number {
    char text[16];
} number;

static bool find_bytes(const rn_tensors *file, json_t *entry, json_int_t *begin, json_int_t *end) {
    return json_unpack(entry, "{s:[II!]}", "data_offsets", begin, end) == 0 && *begin >= 0 &&
           *begin <= *end && (size_t)*end <= file->bytes;
}

/* The same in whatever order a library saves the tensors. One that is not all there adds nothing. */
static number checksum(const rn_tensors *file) {
    uint32_t total = 0;
    const char *name;
    json_t *entry;
    json_object_foreach(file->header, name, entry) {
        json_int_t begin, end;
        if (!find_bytes(file, entry, &begin, &end)) continue;
        const uLong named = crc32_z(0, (const Bytef *)name, strlen(name));
        total += (uint32_t)crc32_z(named, (const Bytef *)file->data + begin, (size_t)(end - begin));
    }
    number sum;
    snprintf(sum.text, sizeof sum.text, "%08x", (unsigned)total);
    return sum;
}

static number decimal(int value) {
    number n;
    snprintf(n.text, sizeof n.text, "%d", value);
    return n;
}

void rn_tensors_free(rn_tensors *file) {
    json_decref(file->header);
    free(file->data);
    *file = (rn_tensors){0};
}

size_t rn_tensor_count(const rn_tensor *tensor) {
    size_t count = 1;
    for (int i = 0; i < tensor->rank; i++) count *= (size_t)tensor->shape[i];
    return count;
}

const char *rn_tensors_text(const rn_tensors *file, const char *key) {
    const char *text = json_string_value(json_object_get(json_object_get(file->header, metadata), key));
    return text ? text : "";
}

static rn_status refuse(rn_context *context, const rn_tensors *file, const char *cause) {
    return rn_fail(context, RN_ERROR_INPUT, "%s: %s", file->path, cause);
}

static rn_status read_parts(rn_context *context, rn_tensors *file, FILE *stream) {
    uint64_t length;
    const long size = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : 0;
    fseek(stream, 0, SEEK_SET);
    if (fread(&length, sizeof length, 1, stream) != 1 || length < 2 || length > MOST_HEADER)
        return refuse(context, file, "not a safetensors file");
    if ((uint64_t)size < sizeof length + length) return refuse(context, file, "cut short");
    if (size > MOST_MEGABYTES * 1000000L)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: over %d MB, which no Rensha network is",
                       file->path, MOST_MEGABYTES);
    file->bytes = (size_t)size - sizeof length - length;
    file->data = malloc(length + file->bytes);
    if (!file->data) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    if (fread(file->data, 1, length, stream) == length)
        file->header = json_loadb(file->data, length, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(file->header)) return refuse(context, file, "damaged: its header is not valid JSON");
    return fread(file->data, 1, file->bytes, stream) == file->bytes ? RN_OK
                                                                    : refuse(context, file, "cut short");
}

rn_status rn_tensors_read(rn_context *context, rn_tensors *file, const char *path, const char *format,
                          int version) {
    char message[RN_MESSAGE_SIZE];
    FILE *stream;
    *file = (rn_tensors){.path = path};
    rn_status status = rn_open_input(path, &stream, message);
    if (status != RN_OK) return rn_fail(context, status, "%s", message);
    status = read_parts(context, file, stream);
    fclose(stream);
    RN_TRY(status);

    const char *found = rn_tensors_text(file, "format"), *sum = rn_tensors_text(file, "checksum");
    if (!*found)
        return rn_fail(context, RN_ERROR_INPUT, "%s: its metadata lacks the format '%s'", path, format);
    if (strcmp(found, format) != 0)
        return rn_fail(context, RN_ERROR_INPUT, "%s: its format is '%.40s', not '%s'", path, found, format);
    if (strcmp(rn_tensors_text(file, "version"), decimal(version).text) != 0)
        return rn_fail(context, RN_ERROR_UNSUPPORTED,
                       "%s: its format version is '%.40s'; this Rensha reads version %d", path,
                       rn_tensors_text(file, "version"), version);
    if (*sum && strcmp(sum, checksum(file).text) != 0)
        return refuse(context, file,
                      "damaged or cut short, or edited without removing 'checksum' from its metadata");
    return RN_OK;
}

rn_status rn_tensors_find(rn_context *context, const rn_tensors *file, const char *name, rn_tensor *tensor) {
    json_t *entry = json_object_get(file->header, name), *shape;
    const char *type;
    json_int_t begin, end;
    if (!entry) return rn_fail(context, RN_ERROR_INPUT, "%s: it has no tensor %s", file->path, name);
    bool sound = find_bytes(file, entry, &begin, &end) &&
                 json_unpack(entry, "{s:s, s:o}", "dtype", &type, "shape", &shape) == 0 &&
                 json_is_array(shape) && json_array_size(shape) <= 4;
    if (sound && strcmp(type, "F16") != 0 && strcmp(type, "F32") != 0)
        return rn_fail(context, RN_ERROR_UNSUPPORTED, "%s: %s is %.40s, not F16 or F32", file->path, name,
                       type);
    if (sound) {
        *tensor = (rn_tensor){strcmp(type, "F16") == 0, (int)json_array_size(shape), {0}, file->data + begin};
        double bytes = tensor->half ? 2 : 4;
        for (int i = 0; i < tensor->rank; i++) {
            const json_int_t side = json_integer_value(json_array_get(shape, (size_t)i));
            sound &= side >= 0 && side <= INT32_MAX;
            bytes *= tensor->shape[i] = (int)side;
        }
        sound &= bytes == (double)(end - begin);
    }
    if (sound) return RN_OK;
    return rn_fail(context, RN_ERROR_INPUT, "%s: damaged or cut short: %s does not fit its data", file->path,
                   name);
}

void rn_tensors_start(rn_tensors *file, const char *format, int version) {
    *file = (rn_tensors){
        .header = json_pack("{s:{s:s, s:s}}", metadata, "format", format, "version", decimal(version).text)};
}

void rn_tensors_note(rn_tensors *file, const char *key, const char *text) {
    file->failed |= json_object_set_new(json_object_get(file->header, metadata), key, json_string(text)) != 0;
}

void rn_tensors_note_number(rn_tensors *file, const char *key, int value) {
    rn_tensors_note(file, key, decimal(value).text);
}

void rn_tensors_add(rn_tensors *file, const char *name, const rn_tensor *tensor) {
    const size_t bytes = rn_tensor_count(tensor) * (tensor->half ? 2 : 4);
    json_t *shape = json_array();
    for (int i = 0; i < tensor->rank; i++)
        file->failed |= json_array_append_new(shape, json_integer(tensor->shape[i])) != 0;
    json_t *entry =
        json_pack("{s:s, s:o, s:[II]}", "dtype", tensor->half ? "F16" : "F32", "shape", shape, "data_offsets",
                  (json_int_t)file->bytes, (json_int_t)file->bytes + (json_int_t)bytes);
    char *grown = realloc(file->data, file->bytes + bytes + 1);
    file->failed |= json_object_set_new(file->header, name, entry) != 0 || !grown;
    if (!grown) return;
    memcpy(grown + file->bytes, tensor->data, bytes);
    file->data = grown, file->bytes += bytes;
}

rn_status rn_tensors_write(rn_context *context, rn_tensors *file, const char *path, bool force) {
    rn_tensors_note(file, "checksum", checksum(file).text);
    char *header = file->failed ? NULL : json_dumps(file->header, JSON_COMPACT);
    if (!header) return rn_fail(context, RN_ERROR_MEMORY, "out of memory");
    rn_output output;
    rn_status status = rn_output_open(context, &output, path, force, NULL, 0);
    if (status == RN_OK) {
        const uint64_t length = (strlen(header) + 7) / 8 * 8; /* spaces align the data */
        fwrite(&length, sizeof length, 1, output.file);
        fprintf(output.file, "%-*s", (int)length, header);
        fwrite(file->data, 1, file->bytes, output.file);
        /* Hours of work may rest on this file, so it reaches the disk before it replaces the last. */
        if (fflush(output.file) != 0 || fsync(fileno(output.file)) != 0)
            status = rn_output_failed(context, &output);
    }
    free(header);
    return rn_output_end(context, &output, status);
}
