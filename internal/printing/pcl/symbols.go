package pcl

import (
	"fmt"
	"strconv"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"ncpd/internal/codepage"
)

// A symbolSetID is 32 times a set's number, plus its letter's place in the alphabet. 0 is the printer's own.
type symbolSetID int

func idOf(name string) symbolSetID {
	number, _ := strconv.Atoi(name[:len(name)-1]) // the names are this package's own
	return symbolSetID(32*number + int(name[len(name)-1]-'@'))
}

func (id symbolSetID) String() string { return fmt.Sprintf("%d%c", id>>5, rune('@'+id&31)) }

// A symbolSet has each code's character, or 0.
type symbolSet [256]rune

// undrawn stands for a symbol that Unicode lacks, such as a piece of a large bracket.
const undrawn = unicode.ReplacementChar

func (p *printer) symbolsOf(id symbolSetID) *symbolSet {
	if id == 0 {
		return p.ownSymbols
	}
	return symbolSets[id]
}

// codePageSet is the printer's own set. It lacks the pictures of three control codes, since a job
// that names no set may have them from an Epson's setup string.
func codePageSet(p codepage.Page) *symbolSet {
	const endCondensed, endWide, cancelLine = 0x12, 0x14, 0x18
	set := decoded(p.Rune)
	copy(set[1:], codepage.Pictures[1:])
	set[endCondensed], set[endWide], set[cancelLine] = 0, 0, 0
	return set
}

func decoded(decode func(byte) rune) *symbolSet {
	var set symbolSet
	for code := range set {
		if r := decode(byte(code)); !unicode.IsControl(r) && r != unicode.ReplacementChar {
			set[code] = r
		}
	}
	return &set
}

func pc(p codepage.Page) *symbolSet {
	set := decoded(p.Rune)
	copy(set[1:], codepage.Pictures[1:])
	return set.with(0x7f, "⌂")
}

func eightBit(m *charmap.Charmap) *symbolSet { return decoded(m.DecodeByte) }

func ascii() *symbolSet {
	set := eightBit(charmap.ISO8859_1)
	clear(set[0x80:])
	return set
}

// with replaces the characters from a code on.
func (s *symbolSet) with(first byte, chars string) *symbolSet {
	copy(s[first:], []rune(chars))
	return s
}

// national returns a variant of ISO 646, by its characters for these twelve.
func national(chars string) *symbolSet {
	set := ascii()
	for i, r := range []rune(chars) {
		set["#$@[\\]^`{|}~"[i]] = r
	}
	return set
}

var symbolSets = byID(map[string]*symbolSet{
	"10U": pc(437), "12U": pc(850), "13U": pc(858), "17U": pc(852), "3R": pc(866), "20U": pc(860), "25U": pc(865), "15H": pc(862),
	"11U": pc(437).with(0x9b, "ø£ØĿŀáíóúñÑõÕ¿ãÃℓŉ¡³¤"),
	"9T":  pc(437).with(0x8d, "ıÄÅÉæÆôöòûùİÖÜ¢£¥ŞşáíóúñÑĞğ"),

	"0N": eightBit(charmap.ISO8859_1), "2N": eightBit(charmap.ISO8859_2), "5N": eightBit(charmap.ISO8859_9), "6N": eightBit(charmap.ISO8859_10),
	"9N": eightBit(charmap.ISO8859_15), "10N": eightBit(charmap.ISO8859_5), "12N": eightBit(charmap.ISO8859_7), "12J": eightBit(charmap.Macintosh),
	"9U": eightBit(charmap.Windows1252), "19U": eightBit(charmap.Windows1252), "9E": eightBit(charmap.Windows1250), "9R": eightBit(charmap.Windows1251),
	"9G": eightBit(charmap.Windows1253), "5T": eightBit(charmap.Windows1254), "19L": eightBit(charmap.Windows1257),

	"0U": ascii(), "2U": national("#¤"), "1E": national("£"),
	"0G": national("£$§ÄÖÜ^`äöüß"), "1G": national("#$§ÄÖÜ^`äöüß"), "0F": national("£$à°ç§^`éùè¨"), "1F": national("£$à°ç§^µéùè¨"),
	"0I": national("£$§°çé^ùàòèì"), "0S": national("#¤ÉÄÖÅÜéäöåü"), "3S": national("#¤@ÄÖÅ^`äöå¯"), "2S": national("£$§¡Ñ¿^`°ñç~"),
	"0D": national("#$@ÆØÅ^`æøå¯"), "4S": national("#$§ÃÇÕ^`ãçõ°"),
	"1U": national("#$@[®]©°§¶†™").with('<', "‗=¢"), // Legal

	"8U": ascii().with(0xa1, roman8), "0E": new(symbolSet).with('!', roman8),
	"7J": ascii().with(0xa1, desktop), "10J": ascii().with(0xa1, postScriptText),
	"13J": ascii().with(0xa0, ventura), "14J": ascii().with(0xa0, ventura),
	"6J":  new(symbolSet).with(' ', publishingLow).with(0x9e, "₧ƒ").with(0xa1, publishingHigh),
	"8M":  new(symbolSet).with(' ', math8Low).with(0xa1, math8High),
	"15U": new(symbolSet).with(' ', piFont),
	"5M":  new(symbolSet).with(' ', symbolLow).with(0xa1, symbolHigh), "19M": new(symbolSet).with(' ', symbolLow).with(0xa1, symbolHigh),
})

// A space stands for a code without a character.
const (
	roman8         = "ÀÂÈÊËÎÏ´ˋˆ¨˜ÙÛ₤¯Ýý°ÇçÑñ¡¿¤£¥§ƒ¢âêôûáéóúàèòùäëöüÅîØÆåíøæÄìÖÜÉïßÔÁÃãÐðÍÌÓÒÕõŠšÚŸÿÞþ·µ¶¾—¼½ªº«■»±"
	desktop        = "¶§†‡©®™℅¢–—…ﬁﬂ “”µ‰•●◦○▪■▫□'¬¦‗−±×÷°′″¼½¾¹²³∕  ‹›«»‚„∙¡¿₧ℓ£¥¤ƒßªºæÆðÐĳĲłŁœŒøØþÞ´`ˆ¨˜ˇ˘˝˚˙ˉ¸˛·ı"
	postScriptText = "¡¢£∕¥ƒ§¤'“«‹›ﬁﬂ –†‡∙ ¶•‚„”»…‰ ¿ `´ˆ˜ˉ˘˙¨ ˚¸ ˝˛ˇ—                Æ ª    ŁØŒº     æ   ı  łøœß"
	ventura        = "„ÀÂÈÊËÎÏ©®™‹›ÙÛ ‰“”°ÇçÑñ¡¿¤£¥§ƒ¢âêôûáéóúàèòùäëöüÅîØÆåíøæÄìÖÜÉïßÔÁÃã  ÍÌÓÒÕõŠšÚŸÿŒœ¶†‡—–  ªº«•» …"
	publishingLow  = " ¹”³⁴⁵⁷’⁹⁰⁸†‚−…∕            „‡  ²           Ľ—–Œ  ℞Š™    ŸŽ   ⁶‗‘  ℅        ℓ  œ   š      ž   “"
	publishingHigh = "′″^~    ﬁﬂﬀﬃﬄ‹›°•●�◦○�▪■�▫□�‰◆◇ �������� �� ��� `´ˆ˜ˉ˘˙¨ ˚¸ ˝˛ˇΩ     ĲĿŁ      ŉ     ıĳŀł"
	math8Low       = " �″°∞÷∝′()×+,−./0123456789ℯ�<=>≈∴ABΓ∆EZHΘIKΛMNΞOΠPΣTΥΦXΨΩ∇∂ς≤≠≥�∵αβγδεζηθικλμνξοπρστυφχψωϑϕϖ≃≡≢"
	math8High      = "↑→↓←⇑⇒⇓⇐↕↔⇕⇔⇄⇆��∀∃⊤⊥∪∩∈∋∉⊂⊃⊄⊅⊆⊇⊕⊙⊗⊖⊘∧∨⊻¬∘∙•●�†‡Å⊣⊢∟∍∫∮∠∅ℵℶℷℭℑℜℨ�����⌠�⌡�∥����∗≅������∣������∓±"
	piFont         = "  „‚“”‘’〈〉™℠®©� ˉ˘ˇ˙↗↘↙↖▵▹▿◃≪§≫¶∷�    � ℏ   ℒℓ  �℘℞∑       〚�〛‹›┌└╭╰┼├─������◇  ┐┘╮╯┬┤┴│�����◆"
	symbolLow      = " !∀#∃%&∍()∗+,−./0123456789:;<=>?≅ABX∆EΦΓHIϑKΛMNOΠΘPΣTYςΩΞΨZ[∴]⊥��αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
	symbolHigh     = "Υ′≤∕∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…∣�↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇���∏�∙¬∧∨⇔⇐⇑⇒⇓◊〈���∑����∣�����€〉∫⌠�⌡����∣����"
)

func byID(sets map[string]*symbolSet) map[symbolSetID]*symbolSet {
	all := map[symbolSetID]*symbolSet{}
	for name, set := range sets {
		all[idOf(name)] = set
	}
	return all
}
