from hubless.datasets.digits import digit_images, seven_segment_codes


def test_every_image_has_a_code():
    images = digit_images()
    assert images.matrix.shape == (1797, 64)
    assert images.keys[:3] == ["0", "1", "2"]
    assert set(images.keys) == set(seven_segment_codes().keys)


def test_the_codes_are_those_of_a_display():
    keys, codes = seven_segment_codes()
    assert keys == list("0123456789")
    as_bits = codes @ [1 << segment for segment in range(7)]
    assert as_bits.tolist() == [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]
