/* Tables of boxes, as spreadsheets and programs save them. */
#include "folder.h"
#include "rensha/boxes.h"

static const char *save(const char *bytes, size_t size) {
    FILE *file = fopen(in_folder("b.csv"), "wb");
    assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return in_folder("b.csv");
}

static void check_boxes(rn_context *context, const char *text, size_t size, const double *expected,
                        int count) {
    rn_array boxes;
    if (rn_read_boxes(context, save(text, size), &boxes) != RN_OK)
        fail_msg("%s\n%s", text, rn_message(context));
    const bool same = boxes.height == count &&
                      (!count || memcmp(boxes.data, expected, (size_t)count * 4 * sizeof *expected) == 0);
    free(boxes.data);
    if (!same) fail_msg("other boxes from:\n%s", text);
}

static const double two[] = {10, 20.5, 1200, 40, -5, 6, 7.25, 8};

TEST_ONCE(boxes_are_the_same_however_they_are_saved) {
    const char *const texts[] = {
        "10,20.5,1200,40\n-5,6,7.25,8",
        "\xef\xbb\xbfx0,y0,x1,y1\r\n10,20.5,1200,40\r\n-5,6,7.25,8\r\n",
        "\xef\xbb\xbf\"10\",\"20.5\",\"1200\",\"40\"\r\"-5\",\"6\",\"7.25\",\"8\"\r",
        "\"x0\",\"y0\",x1,y1\n10,20.5,1200,40\n-5,6,7.25,8\n",
        "\n \n,,,,\n 10 , 20.5 ,1.2E+03,\t40,\n,,,,\n\n-5,6,7.25,8,,\n\"\",\"\"\n",
        ";;;\r\n10;20,5;1200;40;\r\n;;;\r\n-5;6;7,25;8;\r\n",
        "10;20,50;1.200,00;40\n-5;6;7,25;8\n",
        "10;20,5;1.200;40\n-5;6;7,25;8\n",
        "10;20,5;1\u00a0200;40\n-5;6;7,25;8\n",
        "10,20.5,\"1,200\",40\n-5,6,7.25,8\n",
        "10,\"20,5\",1200,40\n-5,6,\"7,25\",8\n",
        "10\t20,5\t1200\t40\n-5\t6\t7,25\t8\n",
        "  10 20.5   1200 40\n  -5  6   7.25  8 \n",
        "sep=|\r\n10|20.5|1200|40\r\n-5|6|7.25|8\r\n",
        "\xef\xbb\xbf\"sep=;\"\nx0;y0;x1;y1\n10;20.5;1200;40\n-5;6;7.25;8\n",
        "10,20.5,1200,40,0.9,a;b;c;d\n-5,6,7.25,8,0.8,12\" pipe\n",
        ",,,,\n,10,20.5,1200,40\n,-5,6,7.25,8\n",
        "# x0 y0 x1 y1 id\n10 20.5 1200 40 200\n-5 6 7.25 8 9\n",
        "#,x0,y0,x1,y1\n1,10,20.5,1200,40\n2,-5,6,7.25,8\n",
        "0,1,2,3\n10,20.5,1200,40\n-5,6,7.25,8\n",
        ",0,1,2,3,4\n0,10,20.5,1200,40,0.9\n1,-5,6,7.25,8,0.8\n",
        "# x1,y1,x2,y2\n10,20.5,1200,40\n-5,6,7.25,8\n",
        ",Tag,Y max, X_Max ,y-min,XMIN (px)\n0,\"a, \"\"b\n\",40,1200,20.5,10\n1,\xe9,8,7.25,6,-5\n",
        "file,width,height,xmin,ymin,xmax,ymax\na,9,9,10,20.5,1200,40\na,9,9,-5,6,7.25,8\n",
        "Left;Top;Right;Bottom\n10;20,5;1200;40\n-5;6;7,25;8\n",
        "x,y,w,h\n10,20.5,1190,19.5\n-5,6,12.25,2\n",
        "width,height,x_center,y_center\n1190,19.5,605,30.25\n12.25,2,1.125,7\n"};
    fresh_folder();
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        check_boxes(context, texts[i], strlen(texts[i]), two, 2);
    check_boxes(context, "0,1,2,3\n", 8, (const double[]){0, 1, 2, 3}, 1);

    const uint16_t unicode[] =
        u"\ufeffx0\ty0\tx1\ty1\t\u540d\r\n10\t20,5\t1200\t40\t\U0001f408\r\n-5\t6\t7,25\t8\r\n";
    char swapped[sizeof unicode];
    for (size_t i = 0; i < sizeof swapped; i++) swapped[i] = ((const char *)unicode)[i ^ 1];
    check_boxes(context, (const char *)unicode, sizeof unicode - 2, two, 2);
    check_boxes(context, swapped, sizeof swapped - 2, two, 2);
}

TEST_ONCE(a_table_without_rows_has_no_boxes) {
    const char *const texts[] = {
        "", "\xef\xbb\xbf", "\xff\xfe", "\r\n\r\n", ";;;\n", "x0,y0,x1,y1", "sep=;\nx;y;w;h\n;;;\n"};
    fresh_folder();
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        check_boxes(context, texts[i], strlen(texts[i]), NULL, 0);
}

TEST_ONCE(a_bad_table_is_refused_by_line_and_cause) {
    const char *const cases[][2] = {
        {"1,2,3\n", "b.csv, line 1: neither four numbers nor a header"},
        {"\na,b,c,d\n1,2,3,4\n", "line 2: neither"},
        {"1,2,3,4\r\n\r\n1,2,3\r\n", "line 3: column 4 is empty"},
        {"sep=;\r1;2;3;4\r1;;3;4\r", "line 3: column 2 is empty"},
        {"1,2,3,4,\"a\nb\"\n1,2,3O,4\n", "line 3: '3O' in column 3 is not a number"},
        {"1,2,3,4\n1,2,nan,4\n", "line 2: 'nan'"},
        {"1,2,3,4\n1,2,0x10,4\n", "line 2: '0x10'"},
        {"1;2;3;4\n1;2;3,4,5;4\n", "line 2: '3,4,5'"},
        {"1,2,3,4\n1,2,1e9,4\n", "line 2: '1e9' in column 3 is beyond"},
        {"1\t2\t1,234\t4\n", "line 1: the comma in '1,234'"},
        {"50,60,20,80\n", "line 1: the box is empty: x runs from 50 to 20; sizes need the header"},
        {"x,y,w,h\n1,2,3,0\n", "line 2: the box is empty: y"},
        {",2,3,4,5\n1,2,3,4,5\n", "line 2: it starts in column 1"},
        {"xmin,ymin,xmax,ymax,left\n", "line 1: columns 'xmin' and 'left' mean the same"},
        {"1,2,3,4\n1,2,3,4,\"open\n1,2,3,4\n", "line 2: a quote is never closed"},
        {"\xff\xfex", "b.csv: its UTF-16 is cut short"}};
    fresh_folder();
    rn_array boxes;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        REFUSED(rn_read_boxes(context, save(cases[i][0], strlen(cases[i][0])), &boxes), RN_ERROR_INPUT,
                cases[i][1]);
        assert_null(boxes.data);
    }
    REFUSED(rn_read_boxes(context, save("PK\3\4\0\0", 6), &boxes), RN_ERROR_INPUT, "save the table as CSV");
    REFUSED(rn_read_boxes(context, in_folder("."), &boxes), RN_ERROR_INPUT, "Is a directory");
    expect("yes 1,2,3,4 | head -n 1000001 > many.csv", 0, "");
    REFUSED(rn_read_boxes(context, in_folder("many.csv"), &boxes), RN_ERROR_UNSUPPORTED,
            "more than 1000000 boxes");
}

TEST_ONCE(a_garbled_table_gives_sound_boxes_or_its_name) {
    const char clean[] = "x0;y0;x1;y1;name\r\n1;2,5;\"3\";4;\"a;b\"\r\n5;6;1.007,5;8;c\r\n",
               letters[] = "\",;.\t \r\n-1x\xa0";
    fresh_folder();
    for (int trial = 0; trial < 500; trial++) {
        char text[sizeof clean];
        memcpy(text, clean, sizeof clean);
        for (int i = random_int(1, 3); i > 0; i--)
            text[random_int(0, sizeof text - 2)] = letters[random_int(0, sizeof letters - 2)];
        rn_array boxes;
        if (rn_read_boxes(context, save(text, strlen(text)), &boxes) != RN_OK)
            assert_non_null(strstr(rn_message(context), "b.csv, line "));
        for (int y = 0; y < boxes.height; y++)
            assert_true(get(&boxes, 0, y, 0) < get(&boxes, 2, y, 0) &&
                        get(&boxes, 1, y, 0) < get(&boxes, 3, y, 0));
        free(boxes.data);
    }
}
