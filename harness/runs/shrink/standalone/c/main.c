int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : NULL;
    return run(wanted);
}
