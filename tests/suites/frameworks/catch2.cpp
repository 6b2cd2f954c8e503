#include <catch2/catch_test_macros.hpp>
#include <stdexcept>
#include <unistd.h>

TEST_CASE("-odd, [a] \"b\" \\ ~c *", "[one]") { CHECK(true); }
TEST_CASE("fails", "[one]")
{
    int sum = 2;
    SECTION("inner") { CHECK(sum == 3); }
}
TEST_CASE("throws", "[two]") { throw std::runtime_error("no memory"); }
TEST_CASE("crashes", "[two]") { *(volatile int *)nullptr = 1; }
TEST_CASE("hangs", "[two]") { pause(); }
TEST_CASE("skips", "[two]") { SKIP("no such device"); }
TEST_CASE("should fail", "[two][!shouldfail]") { CHECK(false); }
TEST_CASE("should have failed", "[two][!shouldfail]") { CHECK(true); }
TEST_CASE("hidden", "[.]") { FAIL(); }
TEST_CASE("left out", "[three]") { FAIL(); }
