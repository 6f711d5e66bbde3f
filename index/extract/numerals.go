package extract

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// numeral writes the number of a clause or a note. A format has Word's name for it, or is its own first numeral,
// as in HTML and ODT. One that is not known gives digits.
func numeral(n int, format string) string {
	const largest = 3999
	if n < 1 || n > largest {
		return strconv.Itoa(n)
	}
	switch format {
	case "none":
		return ""
	case "decimalZero":
		return fmt.Sprintf("%02d", n)
	case "ordinal":
		return humanize.Ordinal(n)
	case "lowerLetter", "a":
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case "upperLetter", "A":
		return strings.ToUpper(numeral(n, "a"))
	case "lowerRoman", "i":
		return strings.ToLower(roman(n))
	case "upperRoman", "I":
		return roman(n)
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting",
		"taiwaneseCountingThousand", "一, 二, 三, ...":
		return chinese(n)
	case "ideographTraditional", "甲, 乙, 丙, ...":
		return nthOf("甲乙丙丁戊己庚辛壬癸", n)
	case "decimalEnclosedCircle", "decimalEnclosedCircleChinese", "①, ②, ③, ...":
		return nthOf("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", n)
	case "chicago":
		return nthOf("*†‡§", n)
	}
	return strconv.Itoa(n)
}

func nthOf(signs string, n int) string {
	if all := []rune(signs); n <= len(all) {
		return string(all[n-1])
	}
	return strconv.Itoa(n)
}

func roman(n int) (text string) {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		text += strings.Repeat(letters, n/values[i])
		n %= values[i]
	}
	return text
}

func chinese(n int) (text string) {
	digits, units := []rune("零一二三四五六七八九"), []string{"", "十", "百", "千"}
	written := strconv.Itoa(n)
	for i, digit := range written {
		if digit != '0' {
			text += string(digits[digit-'0']) + units[len(written)-1-i]
		} else if !strings.HasSuffix(text, "零") {
			text += "零"
		}
	}
	if n >= 10 && n < 20 {
		text = strings.TrimPrefix(text, "一")
	}
	return strings.TrimSuffix(text, "零")
}

// bullet starts an item that has no number. A dash would read as the sign of a number after it.
const bullet = "•"

// labelled puts an item's number or bullet before its text.
func labelled(label, text string) string {
	if label == "" || label == bullet && isBlank(text) {
		return text
	}
	return label + " " + strings.TrimLeft(text, " \t")
}

// listLevels is the most levels that a list has, in Word or in ODT.
const listLevels = 10

// A counter holds the numbers that the levels of a list have reached.
type counter struct {
	numbers [listLevels]int
	begun   [listLevels]bool
}

// step counts an item, and has the levels within it begin again.
func (c *counter) step(level, start int) {
	if c.begun[level] {
		start = c.numbers[level] + 1
	}
	c.numbers[level], c.begun[level] = start, true
	clear(c.begun[level+1:])
}

// at is the number of a level, which is its start if the list has passed it over.
func (c *counter) at(level, start int) int {
	if !c.begun[level] {
		c.numbers[level], c.begun[level] = start, true
	}
	return c.numbers[level]
}

func levelWithin(level int) int { return min(max(level, 0), listLevels-1) }
