"""Following links and filling in forms as a browser would, without one."""

from urllib.parse import urljoin

from bs4 import BeautifulSoup


class Page:
    def __init__(self, client, url, data=None):
        response = (client.get if data is None else client.post)(url, data, follow=True)
        assert response.status_code == 200
        self.client, self.url = client, urljoin(url, (response.redirect_chain or [[""]])[-1][0])
        self.soup = BeautifulSoup(response.text, "html.parser")
        for blank in self.soup.select("template"):
            blank.decompose()
        self.text = " ".join(self.soup.get_text(" ").split())

    def follow(self, words):
        link = self.soup.find("a", string=words)
        return Page(self.client, urljoin(self.url, link["href"]))

    def name_in(self, row, words, field):
        """The name of a field in the first `row` (a selector) whose markup has these words."""
        found = next(each for each in self.soup.select(row) if words in str(each))
        return found.select_one(f'[name$="-{field}"]')["name"]

    def send(self, button=None, typed=None):
        """Post the page's last form as it stands, but for what is `typed`. None unticks."""
        form, data = self.soup.select("main form")[-1], {}
        for field in form.select("input[name], textarea[name], select[name]"):
            if field.get("type") != "checkbox" or field.has_attr("checked"):
                data.setdefault(field["name"], []).append(_value(field).replace("\n", "\r\n"))
        data |= (typed or {}) | ({button: ""} if button else {})
        sent = {name: value for name, value in data.items() if value is not None}
        return Page(self.client, urljoin(self.url, form.get("action", "")), sent)


def _value(field):
    if field.name == "textarea":
        return field.text.removeprefix("\n").replace("\r\n", "\n")
    if field.name == "select":
        return (field.select_one("option[selected]") or field.option)["value"]
    return field.get("value", "on" if field.get("type") == "checkbox" else "").replace("\r\n", "\n")
