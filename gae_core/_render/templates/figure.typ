#let figure = json("document.json")
#set document(title: figure.title, description: figure.description)
#set page(width: figure.width * 1pt, height: auto, margin: 0pt)
#image("0.pdf", width: 100%)
