/* Model files: those that must open, and those that must not. */
#include <jansson.h>

#include "core/half.h"
#include "folder.h"
#include "io/model_file.h"
#include "net/net.h"

static const char standard[] = RN_SOURCE "/models/standard.safetensors";

static void check_same(const rn_model *one, const rn_model *other) {
    assert_int_equal(one->shape.count, other->shape.count);
    for (int i = 0; i < one->shape.count; i++) {
        const rn_layer *a = &one->shape.layer[i], *b = &other->shape.layer[i];
        assert_true(a->inputs == b->inputs && a->outputs == b->outputs && a->activation == b->activation &&
                    a->residual == b->residual);
    }
    float *a = rn_model_parameters(one), *b = rn_model_parameters(other);
    assert_memory_equal(a, b, (size_t)rn_parameter_count(&one->shape) * sizeof *a);
    free(a), free(b);
}

TEST_ONCE(the_built_in_networks_are_their_files) {
    const char *const files[] = {standard, RN_SOURCE "/models/standard_other.safetensors",
                                 RN_SOURCE "/models/best.safetensors"};
    const rn_model *const built_in[] = {&rn_standard_model, &rn_standard_other_model, &rn_best_model};
    assert_memory_equal(&rn_standard_model.shape, &rn_standard_other_model.shape, sizeof(rn_shape));
    for (int i = 0; i < 3; i++) {
        rn_model *model;
        OK(rn_read_model(context, files[i], &model));
        check_same(model, built_in[i]);
        rn_model_destroy(model);
    }
}

TEST_ONCE(a_model_in_floats_reads_as_in_halves) {
    const rn_shape *shape = &rn_standard_model.shape;
    float *parameters = rn_model_parameters(&rn_standard_model);
    rn_tensors file;
    OK(rn_store_model(context, &file, shape, parameters));
    rn_tensors_add(&file, "layers.0.weight",
                   &(rn_tensor){false, 4, {shape->layer[0].outputs, RN_FEATURES, 3, 3}, parameters});
    fresh_folder();
    OK(rn_tensors_write(context, &file, in_folder("m"), false));
    rn_model *model;
    OK(rn_read_model(context, in_folder("m"), &model));
    check_same(model, &rn_standard_model);
    rn_model_destroy(model);

    parameters[5] = 1e6f;
    rn_tensors_add(&file, "layers.0.weight",
                   &(rn_tensor){false, 4, {shape->layer[0].outputs, RN_FEATURES, 3, 3}, parameters});
    OK(rn_tensors_write(context, &file, in_folder("m"), true));
    REFUSED(rn_read_model(context, in_folder("m"), &model), RN_ERROR_INPUT,
            "layers.0.weight has a value that is not finite");
    rn_tensors_free(&file);
    free(parameters);
}

/* The safetensors package sorts tensors as it saves them. */
TEST_ONCE(the_checksum_does_not_depend_on_the_order) {
    rn_tensors original, reversed;
    OK(rn_tensors_read(context, &original, standard, "rensha-model", 1));
    rn_tensors_start(&reversed, "rensha-model", 1);
    for (int i = 3 * rn_standard_model.shape.count - 2; i >= 0; i--) {
        char name[32];
        rn_tensor tensor;
        snprintf(name, sizeof name, "layers.%d.%s", i / 3,
                 (const char *[]){"weight", "bias", "slope"}[i % 3]);
        OK(rn_tensors_find(context, &original, name, &tensor));
        rn_tensors_add(&reversed, name, &tensor);
    }
    fresh_folder();
    OK(rn_tensors_write(context, &reversed, in_folder("m"), false));
    assert_string_equal(rn_tensors_text(&reversed, "checksum"), rn_tensors_text(&original, "checksum"));
    rn_tensors_free(&original), rn_tensors_free(&reversed);
}

TEST_ONCE(a_mismatched_model_is_refused) {
    const char *const changes[][4] = {
        {"__metadata__", "format", "\"pt\"", "its format is 'pt', not 'rensha-model'"},
        {"__metadata__", "version", "\"2\"", "format version is '2'"},
        {"__metadata__", "layers", "\"49\"", "'layers' as 1 to 48"},
        {"__metadata__", "layers", "\"3\"", "layers.2.weight must be 16 x 32 x 3 x 3"},
        {"__metadata__", "layers", "\"11\"", "has no tensor layers.10.weight"},
        {"__metadata__", "layers.1.activation", "\"gelu\"", "layers.1.activation must be"},
        {"__metadata__", "layers.9.activation", "\"prelu\"", "has no tensor layers.9.slope"},
        {"__metadata__", "layers.0.residual", "\"true\"", "layers.0.residual needs"},
        {"__metadata__", "layers.1.residual", "\"true\"", "layers.1.residual needs"},
        {"layers.0.weight", "shape", "[48, 32, 3, 3]", "layers.0.weight must be N x 48 x 3 x 3"},
        {"layers.0.weight", "shape", "[32, 48, 3, 4]", "does not fit its data"},
        {"layers.0.weight", "dtype", "\"BF16\"", "is BF16, not F16 or F32"},
        {"layers.1.bias", "shape", "[16, 2]", "layers.1.bias needs one value for each output"},
        {"layers.1.bias", "data_offsets", "[9000000, 9000064]", "does not fit its data"},
        {"layers.1.bias", "data_offsets", "[-64, 0]", "does not fit its data"}};
    fresh_folder();
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        rn_tensors file;
        rn_model *model;
        OK(rn_tensors_read(context, &file, standard, "rensha-model", 1));
        json_object_set_new(json_object_get(file.header, changes[i][0]), changes[i][1],
                            json_loads(changes[i][2], JSON_DECODE_ANY, NULL));
        OK(rn_tensors_write(context, &file, in_folder("odd"), true));
        rn_tensors_free(&file);
        assert_int_not_equal(rn_read_model(context, in_folder("odd"), &model), RN_OK);
        assert_null(model);
        if (!strstr(rn_message(context), "odd: ") || !strstr(rn_message(context), changes[i][3]))
            fail_msg("'%s' lacks '%s'", rn_message(context), changes[i][3]);
    }
}

/* A changed byte is refused, or is in a part of the header that means nothing. */
TEST_ONCE(a_damaged_model_never_gives_other_weights) {
    fresh_folder();
    for (int trial = 0; trial < 300; trial++) {
        rn_model *model;
        copy_start(standard, in_folder("bad"),
                   trial % 10 ? 1L << 24 : random_int(1, trial % 20 ? 5000 : 180000));
        FILE *file = fopen(in_folder("bad"), "r+b");
        if (trial % 10) {
            fseek(file, random_int(0, trial % 3 ? 3500 : 180000), SEEK_SET);
            fputc(trial % 2 ? random_int(0, 255) : random_int('0', '9'), file);
        }
        fclose(file);
        if (rn_read_model(context, in_folder("bad"), &model) == RN_OK)
            check_same(model, &rn_standard_model);
        else
            assert_non_null(strstr(rn_message(context), "bad: "));
        rn_model_destroy(model);
    }
}

TEST_ONCE(the_command_takes_a_model) {
    fresh_folder();
    copy_start(RN_SOURCE "/models/best.safetensors", in_folder("big"), 1L << 24);
    expect("rensha simulate -o b --frames 1 --size 64x48 && rensha develop b/*.dng -o 1.dng --model big && "
           "rensha develop b/*.dng -o 2.dng --quality best && cmp 1.dng 2.dng",
           0, "");
    expect("rensha develop b/*.dng -o 3.dng --model b/truth.tif", 1, "b/truth.tif: not a safetensors file");
    expect("rensha develop b/*.dng -o 3.dng --model big --quality fast", 2, "uses no model");
    expect("cp big big.png && rensha develop b/*.dng -o big.png --model big.png --force", 2,
           "never replaced");
}
