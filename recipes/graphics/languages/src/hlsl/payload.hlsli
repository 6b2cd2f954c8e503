struct Payload {
    float reach;
};
