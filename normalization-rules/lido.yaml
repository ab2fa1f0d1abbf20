# yaml-language-server: $schema=../schemas/rules.json
description: LIDO 1.0 and 1.1, for museum objects
reads: xml
extends: described
record_path: [lidoWrap/lido, lido]
# Used only where there is no OAI-PMH header.
record_id: {first_of: [lidoRecID, administrativeMetadata/recordWrap/recordID]}

define:
  - &web {keep: {starts_with: ["http://", "https://"]}}
  # LIDO 1.1 writes as addresses in its terminology what 1.0 writes as words.
  - &preferred {"@pref": {ends_with: [preferred, lido00169]}}
  - &alternative {"@pref": {ends_with: [alternate, alternative, lido00170]}}
  - &shown {"@addedSearchTerm": {not: "yes"}}
  - &term
    first_of: [{from: term, where: *preferred}, {from: term, where: *shown}, Concept/prefLabel]
    take: first
  - &appellation
    first_of: [{from: "*/appellationValue", where: *preferred}, {from: "*/appellationValue", where: {not: *alternative}}, "*/appellationValue"]
    take: first
  - &actor {first_of: [{<<: *appellation, for_each: [actorInRole/actor, actor]}, displayActorInRole, displayActor], take: first}
  - &place {first_of: [displayPlace, {<<: *appellation, for_each: place}], take: first}
  - &years {replace: {pattern: '^(\d{4}) to (\d{4})$', with: $1-$2}}
  - &date
    first_of:
      - displayDate
      - {merge: [date/earliestDate, date/latestDate], join: " to ", then: [*years]}
    take: first
  - &events descriptiveMetadata/eventWrap/eventSet/event
  - &making
    any:
      - eventType/conceptID: &making_ids {ends_with: [lido00007, lido00012, lido00224, /production, /creation]}
      - eventType/Concept/@about: *making_ids
      - eventType/term: &making_words
          then: [fold]
          starts_with: [production, creation, design, execution, herstellung, entstehung, geistige schopfung, entwurf, ausfuhrung, vervaardiging, fabrication, produzione, creazione, produccion, creacion]
      - eventType/Concept/prefLabel: *making_words
  - &current {"@type": {not: {matches: '(?i)former|lido01019'}}}
  - &repositories descriptiveMetadata/objectIdentificationWrap/repositoryWrap/repositorySet
  - &subjects descriptiveMetadata/objectRelationWrap/subjectWrap/subjectSet
  - &notation {conceptID/@source: {contains: iconclass}, term: {matches: '^\d'}}
  - &work_types descriptiveMetadata/objectClassificationWrap/objectWorkTypeWrap/objectWorkType
  - &related descriptiveMetadata/objectRelationWrap/relatedWorksWrap/relatedWorkSet
  - &related_work {first_of: [displayRelatedWork, relatedWork/displayObject, {from: relatedWork/object/objectNote, where: {not: "@type"}}], take: first}
  - &part_of {relatedWorkRelType//*: {starts_with: [part of, is part of, is physical part of, ist teil von, teil von]}}
  - &representations administrativeMetadata/resourceWrap/resourceSet/resourceRepresentation
  - &small {"@type": {matches: '(?i)thumb|preview|lido00451'}}
  - &not_data {not: {contains: [xml, json]}}
  - &materials
    first_of: [displayMaterialsTech, {<<: *term, for_each: materialsTech/termMaterialsTech, take: 20}]

fields:
  temp.work_types: {for_each: *work_types, from: [term, Concept/prefLabel, Concept/altLabel], then: [fold]}
  # A range that starts and ends in the same year gives one value.
  temp.dates:
    all_of:
      - for_each: *events
        where: *making
        first_of: [eventDate/displayDate, {merge: [eventDate/date/earliestDate, eventDate/date/latestDate], join: "|"}]
        take: first
    then: [{split: "|"}]
  temp.year:
    first_of:
      - {for_each: *events, where: *making, from: eventDate/date/earliestDate, then: [{extract: '^\d{4}'}, year]}
      - {from: display.creationdate, when: {not: temp.before_our_era}, then: [year]}
    take: first
    warn: false
  temp.before_our_era: {for_each: *events, where: *making, from: eventDate/date/earliestDate, then: [{keep: {starts_with: "-"}}]}
  temp.images: {for_each: *representations, where: [{not: *small}, {linkResource/@formatResource: *not_data}], from: linkResource, then: [*web]}
  temp.pages:
    - {from: administrativeMetadata/recordWrap/recordInfoSet/recordInfoLink, where: {"@formatResource": *not_data}, then: [*web]}
    - {from: objectPublishedID, then: [*web]}

  control.sourceformat: {value: LIDO}

  display.type:
    first_of:
      - {value: map, when: {temp.work_types: {matches: '\b(maps?|landkarten?|stadtplan)\b'}}}
      - value: image
        when:
          temp.work_types:
            matches: '\b(paintings?|drawings?|prints?|photographs?|posters?|postcards?|watercolou?rs?|etchings?|engravings?|lithographs?|woodcuts?|peinture|tableau|dessin|estampe|photographie|schilderij|tekening|prent|foto|dipinto|disegno|pintura|dibujo)\b|(gemalde|zeichnung|grafik|graphik|fotografie|plakat|postkarte|aquarell|radierung|kupferstich|holzschnitt)\b'
      - {value: realia}
  display.title:
    first_of:
      - {<<: *appellation, for_each: descriptiveMetadata/objectIdentificationWrap/titleWrap}
      - display.genre
    take: first
  display.creator: {for_each: *events, where: *making, all_of: [{<<: *actor, for_each: eventActor, take: 50}]}
  display.creationdate: {merge: [temp.dates], join: " to ", then: [*years]}
  display.repository:
    for_each: *repositories
    where: *current
    first_of: [{<<: *appellation, for_each: repositoryName}, displayRepository, {<<: *appellation, for_each: repositoryLocation}]
  display.genre: {for_each: *work_types, all_of: [*term]}
  display.format:
    - for_each: descriptiveMetadata/objectIdentificationWrap/objectMeasurementsWrap/objectMeasurementsSet
      first_of:
        - displayObjectMeasurements
        - merge:
            for_each: objectMeasurements/measurementsSet
            merge:
              - {for_each: measurementType, first_of: [*term, .], take: first}
              - measurementValue
              - {for_each: measurementUnit, first_of: [*term, .], take: first}
          join: ", "
    - {<<: *materials, for_each: descriptiveMetadata/objectIdentificationWrap/objectMaterialsTechWrap/objectMaterialsTechSet}
    - {for_each: *events, where: *making, all_of: [{<<: *materials, for_each: eventMaterialsTech}]}
  display.edition: descriptiveMetadata/objectIdentificationWrap/displayStateEditionWrap/*
  display.description: descriptiveMetadata/objectIdentificationWrap/objectDescriptionWrap/objectDescriptionSet/descriptiveNoteValue
  display.subject:
    for_each: *subjects
    first_of:
      - displaySubject
      - - for_each: subject/subjectConcept
          # Where the term is only Iconclass's notation, its words follow as a search term.
          first_of:
            - {<<: *term, when: {not: *notation}}
            - {from: term, then: [{drop: {matches: '^\d'}}], take: first}
            - *term
        - {for_each: subject/subjectActor, all_of: [*actor]}
        - {for_each: subject/subjectPlace, all_of: [*place]}
        - [subject/subjectEvent/displayEvent, subject/subjectObject/displayObject]
  display.coverage:
    for_each: *events
    where: *making
    all_of:
      # Some museums list here where the maker was born and died.
      - {for_each: eventPlace, where: {"@type": {not: {matches: '(?i)birth|death|geburt|sterbe'}}}, all_of: [*place]}
      - {for_each: [culture, periodName], all_of: [*term]}
  display.classification:
    for_each: descriptiveMetadata/objectClassificationWrap/classificationWrap/classification
    where: {"@type": {not: {starts_with: europeana}}}
    all_of: [*term]
    then: [{label: Other}]
  display.identifier: {for_each: *repositories, where: *current, from: workID, then: [{label: Inventory number}]}
  display.note:
    - for_each: descriptiveMetadata/objectIdentificationWrap/inscriptionsWrap/inscriptions
      from: [inscriptionTranscription, inscriptionDescription/descriptiveNoteValue]
      then: [{label: Inscription}]
    # What else happened to the object, under the event's own name.
    - for_each: *events
      where: {not: *making}
      parts:
        C: {first_of: [{<<: *term, for_each: eventType}, {value: Event}], then: [capitalize]}
        V:
          merge:
            - {from: eventName/appellationValue, take: first}
            - {for_each: eventActor, all_of: [*actor]}
            - {for_each: eventPlace, all_of: [*place], take: first}
            - {<<: *date, for_each: eventDate}
            - eventDescriptionSet/descriptiveNoteValue
          join: ", "
      then: [{keep: {contains: $$V}}]
    - {for_each: *repositories, where: {not: *current}, all_of: [{<<: *appellation, for_each: repositoryName}], then: [{label: Formerly at}]}
  display.ispartof: {for_each: *related, where: *part_of, all_of: [*related_work]}
  display.relation:
    for_each: *related
    where: {not: *part_of}
    all_of: [*related_work]
    then: [{label: Related work}]
  display.rights:
    for_each: [administrativeMetadata/rightsWorkWrap/rightsWorkSet, administrativeMetadata/resourceWrap/resourceSet/rightsResource]
    all_of: [{for_each: rightsType, all_of: [*term]}, creditLine]

  # An object is online only if there is a picture of it. Its page shows that better than a bare file.
  links.linktorsrc: {parts: {U: {first_of: [temp.pages, temp.images], take: first}}, when: {any: [temp.images, links.thumbnail]}}
  links.backlink: {parts: {U: {from: temp.pages, take: first}}}
  links.thumbnail: {parts: {U: {for_each: *representations, where: *small, from: linkResource, then: [*web], take: first}}}
  links.addlink: {parts: {U: {from: temp.images, take: 20}, D: {value: Image}}}

  search.title: [display.title, descriptiveMetadata/objectIdentificationWrap/titleWrap/titleSet/appellationValue]
  search.creatorcontrib: [display.creator, {for_each: *events, from: eventActor//nameActorSet/appellationValue}]
  search.subject: [display.subject, {for_each: *subjects, from: [subject//term, subject//prefLabel, subject//appellationValue]}]
  search.genre: {for_each: descriptiveMetadata/objectClassificationWrap, from: [.//term, .//prefLabel, .//altLabel]}
  search.callnumber: {for_each: *repositories, from: workID}
  search.general: [display.repository, display.coverage, display.format]
  search.addtitle: display.ispartof
  search.enddate: {for_each: *events, where: *making, from: eventDate/date/latestDate, then: [{extract: '^\d{4}'}], take: first, warn: false}
  facets.genre: {from: display.genre, then: [capitalize]}
  facets.repository: display.repository

  delivery.delcategory: {first_of: [{value: Online Resource, when: links.linktorsrc}, {value: Physical Item}]}

  # Two coins or two prints may agree in everything else, and a museum may give all its records one
  # link. So only an object's published address makes two records one.
  dedup.unique: {value: unique}
  dedup.link: {from: objectPublishedID, then: [*web, {extract: '(?i)https?://(?:www\.)?(.+)'}], take: 3}
  dedup.standard_number: dedup.link
  dedup.type: {from: display.type, then: [{lookup: {image: image, map: map, realia: object}}]}
  dedup.carrier: {value: physical}
  frbr.exclude: {value: object}

tests:
  - name: a painting in LIDO 1.0
    record: |
      <lido:lido xmlns:lido="http://www.lido-schema.org">
        <lido:lidoRecID>heron/7</lido:lidoRecID>
        <lido:objectPublishedID>https://museum.example/id/7</lido:objectPublishedID>
        <lido:descriptiveMetadata>
          <lido:objectClassificationWrap><lido:objectWorkTypeWrap><lido:objectWorkType>
            <lido:term lido:addedSearchTerm="yes">picture</lido:term><lido:term>oil painting</lido:term>
          </lido:objectWorkType></lido:objectWorkTypeWrap></lido:objectClassificationWrap>
          <lido:objectIdentificationWrap>
            <lido:titleWrap>
              <lido:titleSet><lido:appellationValue lido:pref="alternate">Evening</lido:appellationValue></lido:titleSet>
              <lido:titleSet><lido:appellationValue lido:pref="preferred">The boathouse</lido:appellationValue></lido:titleSet>
            </lido:titleWrap>
            <lido:repositoryWrap><lido:repositorySet lido:type="current">
              <lido:repositoryName><lido:legalBodyName><lido:appellationValue>Heron Museum</lido:appellationValue></lido:legalBodyName></lido:repositoryName>
              <lido:workID>1958.7</lido:workID>
            </lido:repositorySet></lido:repositoryWrap>
            <lido:objectMeasurementsWrap><lido:objectMeasurementsSet><lido:objectMeasurements><lido:measurementsSet>
              <lido:measurementType>height</lido:measurementType><lido:measurementUnit>cm</lido:measurementUnit><lido:measurementValue>40</lido:measurementValue>
            </lido:measurementsSet></lido:objectMeasurements></lido:objectMeasurementsSet></lido:objectMeasurementsWrap>
          </lido:objectIdentificationWrap>
          <lido:eventWrap>
            <lido:eventSet><lido:event>
              <lido:eventType><lido:term>acquisition</lido:term></lido:eventType>
              <lido:eventActor><lido:displayActorInRole>Per Lind</lido:displayActorInRole></lido:eventActor>
              <lido:eventDate><lido:displayDate>1958</lido:displayDate></lido:eventDate>
            </lido:event></lido:eventSet>
            <lido:eventSet><lido:event>
              <lido:eventType><lido:term>Production</lido:term></lido:eventType>
              <lido:eventActor><lido:actorInRole><lido:actor><lido:nameActorSet><lido:appellationValue>Reed, Alma</lido:appellationValue></lido:nameActorSet></lido:actor></lido:actorInRole></lido:eventActor>
              <lido:eventDate><lido:date><lido:earliestDate>1921</lido:earliestDate><lido:latestDate>1923</lido:latestDate></lido:date></lido:eventDate>
            </lido:event></lido:eventSet>
          </lido:eventWrap>
        </lido:descriptiveMetadata>
        <lido:administrativeMetadata><lido:resourceWrap><lido:resourceSet>
          <lido:resourceRepresentation lido:type="image_thumb"><lido:linkResource>https://museum.example/7.jpg</lido:linkResource></lido:resourceRepresentation>
        </lido:resourceSet></lido:resourceWrap></lido:administrativeMetadata>
      </lido:lido>
    expect:
      display.type: image
      display.title: The boathouse
      search.title: [The boathouse, Evening]
      display.genre: oil painting
      display.creator: Reed, Alma
      display.creationdate: 1921-1923
      facets.creationdate: "1921"
      display.format: height 40 cm
      display.repository: Heron Museum
      display.identifier: $$CInventory number$$V1958.7
      display.note: $$CAcquisition$$VPer Lind, 1958
      links.linktorsrc: $$Uhttps://museum.example/id/7
      links.thumbnail: $$Uhttps://museum.example/7.jpg
      dedup.link: museum.example/id/7
      dedup.unique: unique
  - name: an untitled object in LIDO 1.1, from before our era and with no picture
    record: |
      <lido>
        <lidoRecID>heron/8</lidoRecID>
        <descriptiveMetadata>
          <objectClassificationWrap><objectWorkTypeWrap><objectWorkType>
            <skos:Concept><skos:prefLabel>Amphora</skos:prefLabel></skos:Concept>
          </objectWorkType></objectWorkTypeWrap></objectClassificationWrap>
          <eventWrap><eventSet><event>
            <eventType><skos:Concept rdf:about="http://terminology.lido-schema.org/lido00007"/></eventType>
            <eventDate><displayDate>um 1200 v. Chr.</displayDate><date><earliestDate>-1210</earliestDate></date></eventDate>
            <eventPlace><displayPlace>Mykene</displayPlace></eventPlace>
          </event></eventSet></eventWrap>
        </descriptiveMetadata>
        <administrativeMetadata><recordWrap><recordInfoSet>
          <recordInfoLink>https://museum.example/</recordInfoLink>
        </recordInfoSet></recordWrap></administrativeMetadata>
      </lido>
    expect:
      display.type: realia
      display.title: Amphora
      display.creationdate: um 1200 v. Chr.
      facets.creationdate: []
      display.coverage: Mykene
      delivery.delcategory: Physical Item
      links.backlink: $$Uhttps://museum.example/
      dedup.link: []
  - name: a subject in Iconclass is shown in words, and a maker's birthplace is not the object's
    record: |
      <lido>
        <lidoRecID>heron/9</lidoRecID>
        <descriptiveMetadata>
          <eventWrap>
            <eventSet><event>
              <eventType><term>production</term></eventType>
              <eventPlace type="Birth place"><displayPlace>Leeds</displayPlace></eventPlace>
              <eventPlace><displayPlace>York</displayPlace></eventPlace>
            </event></eventSet>
          </eventWrap>
          <objectRelationWrap><subjectWrap><subjectSet><subject>
            <subjectConcept>
              <conceptID source="Iconclass">25H213</conceptID>
              <term>25H213</term><term addedSearchTerm="yes">river</term><term addedSearchTerm="yes">nature</term>
            </subjectConcept>
            <subjectConcept><term>1920s</term><term addedSearchTerm="yes">twenties</term></subjectConcept>
          </subject></subjectSet></subjectWrap></objectRelationWrap>
        </descriptiveMetadata>
      </lido>
    expect:
      display.coverage: York
      display.subject: [river, 1920s]
