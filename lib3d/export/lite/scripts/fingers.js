// For a student who has only a touch screen.
