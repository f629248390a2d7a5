import pytest

from collector.collecting.gibberish import doubt_about, is_gibberish
from collector.collecting.words import text_hash, words


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It's a well-lit room, isn't it?", 6),
        ("... --- !!! 😀 😀", 0),
        ("one,two;three", 3),
        ("暗い空が私を悲しくさせる", 6),
        ("昏暗的天空让我感到悲伤", 6),
        ("ท้องฟ้ามืดทำให้ฉันเศร้า", 6),
        ("السماء المظلمة تجعلني أشعر بالحزن", 5),
        ("काला आसमान मुझे उदास करता है", 6),
        ("Cafe\u0301 noir", 2),
    ],
)
def test_words_are_counted_fairly_in_every_script(text, count):
    assert len(words(text)) == count


def test_a_repeat_is_recognised_through_case_and_punctuation():
    assert text_hash("The sky is dark.") == text_hash("the  SKY, is dark") != text_hash("The sea is dark.")


@pytest.mark.parametrize(
    "text",
    [
        "asdf asdf qwer zxcv hjkl",
        "sdkfj skdjf lksjdf wekrj xcvm",
        "good good good good good",
        "a b c d e f",
        "aaaaa bbbbb ccccc ddddd eeeee",
        "123 456 789 1011 1213",
        "sad bad sad bad sad bad",
        "شسيب شسيب ضصثق تنمك يبلا",
    ],
)
def test_gibberish_is_recognised(text):
    assert is_gibberish(text)


@pytest.mark.parametrize(
    "text",
    [
        "sad sad eyes, so so sad",
        "Poverty, liberty and property everywhere",
        "El cielo oscuro me da mucho miedo",
        "Die schwarzen Wolken machen mir Angst",
        "Ta ciężka chmura przygniata całą wioskę",
        "Ten strach v jejich tvářích mě děsí",
        "Bầu trời tối làm tôi thấy buồn",
        "Мрачное небо вызывает у меня страх",
        "Mae'r awyr dywyll yn fy ngwneud yn drist",
        "Karanlık gökyüzü beni çok korkutuyor",
        "어두운 하늘이 나를 슬프게 한다",
        "昏暗的天空让我感到悲伤",
        "السماء المظلمة تجعلني أشعر بالحزن",
        "teh dark skys makes me sooo scaredd",
        "exquisite brushstrokes wouldn't suit 19th",
        "brushstrokes, exquisite brushstrokes, 19th century",
        "Jach'a qullunakax ch'iyar qinayanakampi sustjituwa",
        "Uka yuqall wawax jachaskiwa, llakisiñ churitu",
        "Nayax wali kusisitätwa aka q'illu panqaranakamp",
    ],
)
def test_language_of_any_kind_is_not(text):
    assert (is_gibberish(text), doubt_about(words(text))) == (False, "")


@pytest.mark.parametrize(
    "text",
    [
        "xkqpz wmvbt rjdkw plgfh nzxcq",
        "wertiu poiuwe ytrewo uiopqe rtyuwe",
        "Strč prst skrz krk, vlk zmrzl",
        "The myths' rhythms lack strength and depth",
    ],
)
def test_what_is_only_doubtful_is_not_refused(text):
    assert not is_gibberish(text)
    assert "of its neighbouring letters" in doubt_about(words(text))
