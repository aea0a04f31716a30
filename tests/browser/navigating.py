def go(page, task, label):
    """Open a page through the header."""
    navigation = page.get_by_role("navigation", name="Main")
    navigation.get_by_text(task, exact=True).click()
    navigation.get_by_text(label, exact=True).click()
