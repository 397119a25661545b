/* What is done to text everywhere. */
#include <setjmp.h>
#include <stdarg.h>

#include "common/util.h"

#include <cmocka.h>

static void text_is_cut_between_characters(void **state)
{
    char text[4];

    text_cut(text, sizeof text, "abç");
    assert_string_equal(text, "ab");
    text_cut(text, sizeof text, "açb");
    assert_string_equal(text, "aç");
}

static void a_list_has_only_whole_words(void **state)
{
    assert_true(list_has("gpu-debug,,GPU", "gpu"));
    assert_false(list_has("gpu-debug,egpu,gp", "gpu"));
    assert_false(list_has(NULL, "gpu"));
    assert_true(list_has_exactly("GPU,gpu", "gpu"));
    assert_false(list_has_exactly("gpu-debug,GPU", "gpu"));
}

static void text_may_be_appended_to_itself(void **state)
{
    AUTO_FREE char *text = text_join((char *[]){"a", "b"}, 2);

    text_append(&text, ",%s", text);
    assert_string_equal(text, "a b,a b");
}

/* With another, files that an earlier release generated would count as edited. */
static void the_hash_is_fnv_1a(void **state)
{
    assert_int_equal(text_hash("foobar"), 0xbf9cf968);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_cut_between_characters),
        cmocka_unit_test(a_list_has_only_whole_words),
        cmocka_unit_test(text_may_be_appended_to_itself),
        cmocka_unit_test(the_hash_is_fnv_1a),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
