#include <gtest/gtest.h>
#include <unistd.h>

TEST(Plain, Passes) { puts("[ RUN      ] Inner.Test\n[  FAILED  ] Plain.Passes (0 ms)"); }
TEST(Plain, Fails) { EXPECT_EQ(1 + 1, 3) << "\n[       OK ] Plain.Fails (0 ms)"; }
TEST(Plain, Crashes) { *(volatile int *)nullptr = 1; }
TEST(Plain, Hangs) { pause(); }
TEST(Plain, Exits) { exit(0); }
TEST(Plain, Skips) { GTEST_SKIP() << "no such device"; }
TEST(Plain, DISABLED_Off) { FAIL(); }
TEST(Plain, Dies) { EXPECT_DEATH(abort(), ""); }

struct Sized : testing::TestWithParam<int> {};
TEST_P(Sized, IsOne) { EXPECT_EQ(GetParam(), 1); }
INSTANTIATE_TEST_SUITE_P(Small, Sized, testing::Values(1, 2));

struct Named {
    template <typename> static std::string GetName(int) { return "std::pair<a-b, *>"; }
};
template <typename> struct Typed : testing::Test {};
TYPED_TEST_SUITE(Typed, int, Named);
TYPED_TEST(Typed, Passes) {}

struct World : testing::Environment {
    void SetUp() override { ASSERT_EQ(getenv("NO_WORLD"), nullptr) << "the world is missing"; }
};

int main(int count, char **words)
{
    testing::InitGoogleTest(&count, words);
    testing::AddGlobalTestEnvironment(new World);
    return RUN_ALL_TESTS();
}
