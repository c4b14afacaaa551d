package page

// Binding is one line of the help that "?" opens.
type Binding struct {
	// Keys are alternatives, separated by spaces: "j ↓". A "+" joins keys held together: "Ctrl+↑".
	Keys string
	Does string
}

// Keyed is a Page that answers to keys.
type Keyed interface {
	Keys() []Binding
}

// Titled is a Page that can say what it shows, for the tab's title and the history.
type Titled interface {
	// Title is a few words, such as a topic's name. The shell adds the section's label.
	Title() string
}
